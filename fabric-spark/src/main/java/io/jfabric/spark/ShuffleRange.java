package io.jfabric.spark;

import java.io.InputStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.util.SystemClock;
import scala.Tuple2;
import scala.collection.Iterator;

/** The blocks that one reader wants: some partitions of some map tasks. Each end is exclusive. */
record ShuffleRange(
        ShuffleDependency<?, ?, ?> dependency, int startMap, int endMap, int startPartition, int endPartition) {
    /** Starts Spark's own fetcher, which reads the local blocks itself and limits what it asks of the client. */
    Iterator<Tuple2<BlockId, InputStream>> fetch(
            BlockStoreClient client, TaskContext task, ShuffleReadMetricsReporter metrics) {
        SparkEnv env = SparkEnv.get();
        SparkConf conf = env.conf();
        var settings = org.apache.spark.internal.config.package$.MODULE$;
        return new ShuffleBlockFetcherIterator(
                        task,
                        client,
                        env.blockManager(),
                        env.mapOutputTracker(),
                        env.mapOutputTracker()
                                .getMapSizesByExecutorId(
                                        dependency.shuffleId(), startMap, endMap, startPartition, endPartition),
                        env.serializerManager()::wrapStream,
                        (Long) conf.get(settings.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
                        (Integer) conf.get(settings.REDUCER_MAX_REQS_IN_FLIGHT()),
                        (Integer) conf.get(settings.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()),
                        (Long) conf.get(settings.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()),
                        (Integer) conf.get(settings.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()),
                        (Boolean) conf.get(settings.SHUFFLE_DETECT_CORRUPT()),
                        (Boolean) conf.get(settings.SHUFFLE_DETECT_CORRUPT_MEMORY()),
                        (Boolean) conf.get(settings.SHUFFLE_CHECKSUM_ENABLED()),
                        conf.get(settings.SHUFFLE_CHECKSUM_ALGORITHM()),
                        metrics,
                        SortShuffleManager.canUseBatchFetch(startPartition, endPartition, task)
                                && canJoinPartitions(conf),
                        new SystemClock())
                .toCompletionIterator();
    }

    /** Tells whether neighbouring partitions of a file can be read as one stream. */
    private boolean canJoinPartitions(SparkConf conf) {
        var settings = org.apache.spark.internal.config.package$.MODULE$;
        var codecs = org.apache.spark.io.CompressionCodec$.MODULE$;
        return dependency.serializer().supportsRelocationOfSerializedObjects()
                && !(Boolean) conf.get(settings.IO_ENCRYPTION_ENABLED())
                && (!(Boolean) conf.get(settings.SHUFFLE_COMPRESS())
                        || codecs.supportsConcatenationOfSerializedStreams(codecs.createCodec(conf)));
    }
}
