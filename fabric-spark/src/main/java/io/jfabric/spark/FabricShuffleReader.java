package io.jfabric.spark;

import java.io.InputStream;
import java.util.function.Supplier;
import org.apache.spark.Aggregator;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.storage.BlockId;
import org.apache.spark.util.CompletionIterator;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.runtime.BoxedUnit;

/**
 * Turns fetched blocks into records, and combines and sorts them as the shuffle demands. Spark's own reader would do,
 * but it cannot be given a client.
 */
record FabricShuffleReader<K, V, C>(
        ShuffleDependency<K, V, C> dependency,
        Supplier<Iterator<Tuple2<BlockId, InputStream>>> blocks,
        TaskContext task,
        ShuffleReadMetricsReporter metrics)
        implements ShuffleReader<K, C> {
    @Override
    public Iterator<Product2<K, C>> read() {
        Option<Aggregator<K, V, C>> aggregator = dependency.aggregator();
        if (aggregator.isDefined() && dependency.mapSideCombine()) {
            var merge = aggregator.get().mergeCombiners();
            return read(Option.apply(new Aggregator<K, C, C>(combiner -> combiner, merge, merge)));
        }
        return read(aggregator);
    }

    /** {@code R} is the type of the values in the blocks, which is {@code C} if nothing combines them. */
    @SuppressWarnings("unchecked") // Scala's iterators are covariant
    private <R> Iterator<Product2<K, C>> read(Option<Aggregator<K, R, C>> aggregator) {
        Iterator<Product2<K, R>> records = (Iterator<Product2<K, R>>) records();
        Iterator<?> result = records;
        if (dependency.keyOrdering().isDefined()) {
            result = new ExternalSorter<>(
                            task,
                            aggregator,
                            Option.empty(),
                            dependency.keyOrdering(),
                            dependency.serializer(),
                            new RowBasedChecksum[0])
                    .insertAllAndUpdateMetrics(records);
        } else if (aggregator.isDefined()) {
            result = aggregator.get().combineValuesByKey(records, task);
        }
        return (Iterator<Product2<K, C>>)
                (result instanceof InterruptibleIterator ? result : new InterruptibleIterator<>(task, result));
    }

    private Iterator<?> records() {
        SerializerInstance serializer = dependency.serializer().newInstance();
        Iterator<Tuple2<Object, Object>> all = blocks.get()
                .flatMap(block -> serializer.deserializeStream(block._2()).asKeyValueIterator());
        Iterator<Tuple2<Object, Object>> counted = all.map(record -> {
            metrics.incRecordsRead(1);
            return record;
        });
        return new InterruptibleIterator<>(task, CompletionIterator.apply(counted, () -> {
            task.taskMetrics().mergeShuffleReadMetrics();
            return BoxedUnit.UNIT;
        }));
    }
}
