package io.jfabric.spark;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.spark.transfer.BlockEndpoint;
import io.jfabric.spark.transfer.BlockServer;
import io.jfabric.spark.transfer.Contact;
import io.jfabric.spark.transfer.FabricPath;
import io.jfabric.spark.transfer.MapOutputs;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.util.NettyUtils;
import org.apache.spark.network.util.TransportConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** An executor's endpoints and servers, and what it has learnt of the ways to the other executors. */
final class ExecutorFabric implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FabricShuffleManager.class);

    /** The most that a silent executor adds to the time that Spark's own fetch then waits for it. */
    private static final long PATIENCE_MILLIS = 2000;

    final MapOutputs outputs;
    final TransportConf transport;
    final PathMetrics metrics = new PathMetrics();
    private final Map<FabricPath, BlockEndpoint> endpoints = new EnumMap<>(FabricPath.class);
    private final ContactDirectory.Client directory;
    private final Map<String, List<ExecutorRoute>> routes = new ConcurrentHashMap<>();
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    ExecutorFabric(SparkEnv env, IndexShuffleBlockResolver resolver) {
        directory = new ContactDirectory.Client(env);
        transport = SparkTransportConf.fromSparkConf(env.conf(), "shuffle", 0, Option.empty(), Option.empty());
        outputs = new MapOutputs((shuffle, map) -> new MapOutputs.Location(
                resolver.getIndexFile(shuffle, map, Option.empty()).toPath(),
                resolver.getDataFile(shuffle, map).toPath()));
        try {
            directory.publish(env.executorId(), startServers(env.executorId()));
        } catch (Throwable e) {
            close();
            throw e;
        }
        env.metricsSystem().registerSource(metrics);
    }

    private Map<FabricPath, Contact> startServers(String executor) {
        long sparks = transport.connectionTimeoutMs();
        Duration patience =
                Duration.ofMillis(sparks > 0 ? Math.min(PATIENCE_MILLIS, Math.ceilDiv(sparks, 10)) : PATIENCE_MILLIS);
        ByteBufAllocator buffers = NettyUtils.getSharedPooledByteBufAllocator(
                transport.preferDirectBufsForSharedByteBufAllocators(), false);
        int threads = transport.serverThreads() > 0 ? transport.serverThreads() : NettyUtils.defaultNumThreads(0);
        Map<FabricPath, Contact> contacts = new EnumMap<>(FabricPath.class);
        for (FabricPath path : FabricPath.values()) {
            try {
                BlockEndpoint endpoint = new BlockEndpoint(path, executor.hashCode(), patience, buffers);
                endpoints.put(path, endpoint);
                contacts.put(path, BlockServer.start(endpoint, outputs, threads));
            } catch (FabricException e) {
                LOG.info("This executor cannot shuffle by {}: {}", path, e.getMessage());
            }
        }
        return contacts;
    }

    /** Returns the ways to an executor, best first. The first call asks the driver. */
    List<ExecutorRoute> routesTo(String executor) {
        return routes.computeIfAbsent(executor, _ -> {
            Map<FabricPath, Contact> contacts = directory.lookUp(executor);
            contacts.keySet().retainAll(endpoints.keySet());
            if (contacts.isEmpty()) {
                LOG.warn(
                        "Spark's own fetch moves the blocks of executor {}, because it has none of this one's fabrics {}",
                        executor,
                        endpoints.keySet());
            }
            return contacts.entrySet().stream()
                    .map(entry -> new ExecutorRoute(
                            entry.getKey(), requireNonNull(endpoints.get(entry.getKey())), entry.getValue()))
                    .toList();
        });
    }

    /**
     * Rests a way, or all of them if the executor is silent, since it may have stopped. That shm fails is no surprise if a
     * card is left: the executor is on another host.
     */
    void failed(String executor, ExecutorRoute route, FabricException cause) {
        List<ExecutorRoute> all = routesTo(executor);
        boolean isNews = route.failed();
        if (cause.errno() == Errno.ETIMEDOUT) {
            all.forEach(ExecutorRoute::failed);
        }
        if (!isNews) {
            return;
        }
        if (all.stream().allMatch(ExecutorRoute::isResting)) {
            LOG.warn(
                    "Spark's own fetch moves the blocks of executor {}, because no fabric reaches it for now. By {}: {}",
                    executor,
                    route.path,
                    cause.getMessage());
        } else {
            LOG.info("Executor {} cannot be reached by {}: {}", executor, route.path, cause.getMessage());
        }
    }

    /** Logs the first failure of each kind that has left a single fetch to Spark. */
    void fellBack(String executor, Throwable cause) {
        if (logged.add(cause.getClass().getName())) {
            LOG.warn(
                    "A fetch from executor {} is left to Spark's own, as will be any like it: {}",
                    executor,
                    cause.toString());
        }
    }

    @Override
    public void close() {
        LOG.info("This executor has fetched {}", metrics);
        endpoints.values().forEach(BlockEndpoint::close);
        outputs.close();
    }
}
