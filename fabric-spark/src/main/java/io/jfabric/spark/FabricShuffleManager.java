package io.jfabric.spark;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spark's sort-based shuffle, with the blocks of other executors fetched over shared memory or an EFA card. Give
 * {@code spark-submit} the bundled jar, and {@code --conf spark.shuffle.manager=io.jfabric.spark.FabricShuffleManager}.
 * Whatever the fabric cannot fetch is left to Spark's own fetch.
 *
 * <p>Only Spark calls this class. It extends Spark's manager because Spark SQL copies every row for any other.
 */
public final class FabricShuffleManager extends SortShuffleManager {
    private static final Logger LOG = LoggerFactory.getLogger(FabricShuffleManager.class);

    /** Empty on the driver, and wherever Spark's own fetch does all the work. */
    private final CompletableFuture<Optional<ExecutorFabric>> fabric;

    /** Makes the manager of the driver, or of an executor. An executor opens its endpoints in the background. */
    public FabricShuffleManager(SparkConf conf, boolean isDriver) {
        super(conf);
        SparkEnv env = SparkEnv.get();
        Optional<String> obstacle = obstacle(env);
        obstacle.ifPresent(reason -> LOG.warn("Spark's own fetch moves all shuffle blocks, because {}", reason));
        if (isDriver && obstacle.isEmpty()) {
            ContactDirectory.start(env.rpcEnv());
        }
        fabric = isDriver || obstacle.isPresent()
                ? CompletableFuture.completedFuture(Optional.empty())
                : CompletableFuture.supplyAsync(() -> open(env), Thread::startVirtualThread);
    }

    private static Optional<String> obstacle(SparkEnv env) {
        var settings = org.apache.spark.internal.config.package$.MODULE$;
        if (env.securityManager().isEncryptionEnabled() || env.securityManager().isSslRpcEnabled()) {
            return Optional.of("network encryption is on, and the fabric does not encrypt");
        }
        if (env.blockManager().externalShuffleServiceEnabled()) {
            return Optional.of("the external shuffle service holds them");
        }
        if ((Boolean) env.conf().get(settings.SHUFFLE_USE_OLD_FETCH_PROTOCOL())) {
            return Optional.of("spark.shuffle.useOldFetchProtocol lets a map task's files be replaced");
        }
        var storage = settings.SHUFFLE_IO_PLUGIN_CLASS();
        if (!env.conf().get(storage).equals(storage.defaultValueString())) {
            return Optional.of(storage.key() + " stores them in its own way");
        }
        return Optional.empty();
    }

    private Optional<ExecutorFabric> open(SparkEnv env) {
        try {
            return Optional.of(new ExecutorFabric(env, shuffleBlockResolver()));
        } catch (Exception | LinkageError e) { // Scala throws checked exceptions without declaring them
            LOG.warn("Spark's own fetch moves this executor's shuffle blocks, because the fabric has not started", e);
            return Optional.empty();
        }
    }

    @Override
    public <K, V> ShuffleWriter<K, V> getWriter(
            ShuffleHandle handle, long mapId, TaskContext context, ShuffleWriteMetricsReporter metrics) {
        var _ = fabric.join(); // the driver must know of the server before anybody learns of these blocks
        return super.getWriter(handle, mapId, context, metrics);
    }

    @Override
    @SuppressWarnings("unchecked") // as in Spark's manager, every handle is one that it has made
    public <K, C> ShuffleReader<K, C> getReader(
            ShuffleHandle handle,
            int startMap,
            int endMap,
            int startPartition,
            int endPartition,
            TaskContext context,
            ShuffleReadMetricsReporter metrics) {
        Optional<BlockStoreClient> client = client(context);
        if (client.isEmpty()) {
            return super.getReader(handle, startMap, endMap, startPartition, endPartition, context, metrics);
        }
        var dependency = ((BaseShuffleHandle<K, Object, C>) handle).dependency();
        var range = new ShuffleRange(dependency, startMap, endMap, startPartition, endPartition);
        return new FabricShuffleReader<>(
                dependency, () -> range.fetch(client.get(), context, metrics), context, metrics);
    }

    Optional<BlockStoreClient> client(TaskContext task) {
        return fabric.join()
                .map(open -> new FabricBlockClient(
                        open, SparkEnv.get().blockManager().blockStoreClient(), task));
    }

    @Override
    public boolean unregisterShuffle(int shuffleId) {
        boolean removed = super.unregisterShuffle(shuffleId);
        fabric.join().ifPresent(open -> open.outputs.remove(shuffleId));
        return removed;
    }

    @Override
    public void stop() {
        var _ = fabric.thenAccept(started -> started.ifPresent(ExecutorFabric::close));
        super.stop();
    }
}
