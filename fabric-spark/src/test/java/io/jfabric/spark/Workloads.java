package io.jfabric.spark;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.TempShuffleReadMetrics;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The jobs of the tests and of the benchmark. A job's {@code result} is a digest of all its records. */
final class Workloads {
    private static final Map<List<Integer>, ShuffleDependency<?, ?, ?>> WRITTEN = new HashMap<>();

    private Workloads() {}

    static Map<String, Long> run(JavaSparkContext spark, String[] words) {
        int[] n = Stream.of(words).skip(1).mapToInt(Integer::parseInt).toArray();
        return switch (words[0]) {
            case "sort" -> result(inOrder(pairs(spark, 8, 10_000, 500).sortByKey(true, 8)));
            case "join" ->
                result(digest(pairs(spark, 6, 4_000, 500)
                        .join(pairs(spark, 4, 4_000, 100), 5)
                        .mapValues(Tuple2::_1)));
            case "aggregate" -> result(digest(pairs(spark, 6, 8_000, 500).reduceByKey(Workloads::xor, 300)));
            case "combine-and-sort" -> result(inOrder(combineAndSort(pairs(spark, 4, 4_000, 500))));
            case "sql" -> sql(spark);
            case "spread" -> result(digest(pairs(spark, n[0], n[1], n[2]).partitionBy(new HashPartitioner(n[3]))));
            case "spread-and-kill" ->
                result(digest(kill(spark, pairs(spark, n[0], n[1], n[2]).partitionBy(new HashPartitioner(n[3])))));
            case "skew" -> result(skew(spark));
            case "paths" -> paths(spark);
            case "writer" ->
                Map.of(
                        "pid",
                        on(spark, IntStream.of(0))
                                .map(_ -> ProcessHandle.current().pid())
                                .first());
            case "remove" -> remove(spark);
            case "fetch" -> fetch(spark, n[0], n[1], n[2], n[3] == 1);
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    private static Map<String, Long> result(long digest) {
        return Map.of("result", digest);
    }

    /** Random keys below 50,000, with values that cannot be compressed. */
    private static JavaPairRDD<Integer, byte[]> pairs(JavaSparkContext spark, int maps, int records, int size) {
        return spark.parallelize(IntStream.range(0, maps).boxed().toList(), maps)
                .flatMapToPair(map -> {
                    SplittableRandom random = new SplittableRandom(map * 1_000_003L + size);
                    return IntStream.range(0, records)
                            .mapToObj(_ -> new Tuple2<>(random.nextInt(50_000), noise(random, size)))
                            .iterator();
                });
    }

    private static byte[] noise(SplittableRandom random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    private static byte[] xor(byte[] sum, byte[] other) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] ^= other[i];
        }
        return sum;
    }

    private static long digest(JavaPairRDD<Integer, byte[]> pairs) {
        return pairs.map(pair -> (pair._1() + 1L) * Arrays.hashCode(pair._2())).fold(0L, Long::sum);
    }

    private static long inOrder(JavaPairRDD<Integer, byte[]> sorted) {
        List<Tuple2<Integer, Integer>> all = sorted.mapValues(Arrays::hashCode).collect();
        return all.stream().map(Tuple2::_1).toList().hashCode()
                + all.stream().mapToLong(pair -> (pair._1() + 1L) * pair._2()).sum();
    }

    private static JavaPairRDD<Integer, byte[]> combineAndSort(JavaPairRDD<Integer, byte[]> pairs) {
        JavaPairRDD<Integer, byte[]> reduced = pairs.reduceByKey(Workloads::xor, 3);
        return JavaPairRDD.fromRDD(
                ((ShuffledRDD<Integer, ?, byte[]>) reduced.rdd())
                        .setKeyOrdering(
                                scala.math.Ordering$.MODULE$.comparatorToOrdering(Comparator.<Integer>naturalOrder())),
                pairs.kClassTag(),
                pairs.vClassTag());
    }

    /** A join with a skewed key, for which adaptive execution both splits partitions and joins them. */
    private static Map<String, Long> sql(JavaSparkContext spark) {
        SparkSession session = SparkSession.builder()
                .sparkContext(spark.sc())
                .config("spark.sql.adaptive.enabled", true)
                .config("spark.sql.autoBroadcastJoinThreshold", -1)
                .config("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1m")
                .config("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "1m")
                .getOrCreate();
        var query = session.sql("""
                SELECT sum(hash(a.k, a.text, b.text))
                FROM (SELECT if(id % 3 = 0, 7, id) k, sha2(string(id), 512) text FROM range(0, 200000, 1, 8)) a
                JOIN (SELECT id k, md5(string(id)) text FROM range(0, 200000, 1, 4)) b ON a.k = b.k""");
        long sum = query.collectAsList().getFirst().getLong(0);
        return Map.of(
                "result",
                sum,
                "adapted",
                query.queryExecution().executedPlan().toString().contains("coalesced and skewed") ? 1L : 0);
    }

    /** Has the first reduce task kill the other executor, once it has read one record. */
    private static JavaPairRDD<Integer, byte[]> kill(JavaSparkContext spark, JavaPairRDD<Integer, byte[]> shuffled) {
        List<Long> executors = List.copyOf(
                onEach(spark).map(_ -> ProcessHandle.current().pid()).collect());
        return shuffled.mapPartitionsToPair(records -> {
            TaskContext task = TaskContext.get();
            if (records.hasNext() && task.partitionId() == 0 && task.stageAttemptNumber() == 0) {
                executors.stream()
                        .filter(pid -> pid != ProcessHandle.current().pid())
                        .forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
            }
            return records;
        });
    }

    /** One task on each of some executors, given by their places in the list of executors. */
    private static JavaRDD<Integer> on(JavaSparkContext spark, IntStream places) {
        List<String> executors = CollectionConverters.asJava(spark.sc().getExecutorIds()).stream()
                .sorted()
                .toList();
        List<Integer> all = places.boxed().toList();
        List<Tuple2<Integer, Seq<String>>> tasks = IntStream.range(0, all.size())
                .mapToObj(i -> new Tuple2<Integer, Seq<String>>(
                        i,
                        CollectionConverters.asScala(List.of("executor_localhost_" + executors.get(all.get(i))))
                                .toList()))
                .toList();
        return spark.sc()
                .makeRDD(CollectionConverters.asScala(tasks).toList(), ClassTag.<Integer>apply(Integer.class))
                .toJavaRDD();
    }

    private static JavaRDD<Integer> onEach(JavaSparkContext spark) {
        return on(spark, IntStream.of(0, 1));
    }

    /** Sums the executors' counters. */
    private static Map<String, Long> paths(JavaSparkContext spark) {
        return onEach(spark)
                .flatMapToPair(_ ->
                        CollectionConverters.asJava(
                                        SparkEnv.get().metricsSystem().getSourcesByName("jfabric"))
                                .stream()
                                .flatMap(source -> source.metricRegistry().getCounters().entrySet().stream())
                                .map(counter -> new Tuple2<>(
                                        counter.getKey(), counter.getValue().getCount()))
                                .iterator())
                .collect()
                .stream()
                .collect(Collectors.toMap(Tuple2::_1, Tuple2::_2, Long::sum));
    }

    /** Counts the executors' open shuffle files, before and after all shuffles are removed. */
    private static Map<String, Long> remove(JavaSparkContext spark) {
        Supplier<Long> open =
                () -> onEach(spark).map(_ -> OpenFiles.count("/shuffle_")).reduce(Long::sum);
        long before = open.get();
        IntStream.range(0, spark.sc().newShuffleId())
                .forEach(id -> SparkEnv.get().blockManager().master().removeShuffle(id, true));
        return Map.of("before", before, "after", open.get());
    }

    /** Writes blocks of one record each on the first executor, or one block of {@code -partitions} records. */
    private static ShuffleDependency<?, ?, ?> write(JavaSparkContext spark, int maps, int partitions, int size) {
        return WRITTEN.computeIfAbsent(List.of(maps, partitions, size), _ -> {
            JavaPairRDD<Integer, byte[]> shuffled = on(
                            spark, IntStream.range(0, maps).map(_ -> 0))
                    .flatMapToPair(map -> {
                        SplittableRandom random = new SplittableRandom(map);
                        return IntStream.range(0, Math.abs(partitions))
                                .mapToObj(key -> new Tuple2<>(key, noise(random, size)))
                                .iterator();
                    })
                    .partitionBy(new HashPartitioner(Math.max(partitions, 1)));
            shuffled.foreachPartition(_ -> {});
            return (ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().head();
        });
    }

    /** Reads a block of over 2 GiB on the other executor, and counts its records that are right. */
    private static long skew(JavaSparkContext spark) {
        var handle = write(spark, 1, -2100, 1 << 20).shuffleHandle();
        return on(spark, IntStream.of(1))
                .map(_ -> {
                    TaskContext task = TaskContext.get();
                    SplittableRandom random = new SplittableRandom(0);
                    return SparkEnv.get()
                            .blockingShuffleManager()
                            .getReader(handle, 0, 1, task, task.taskMetrics().createTempShuffleReadMetrics())
                            .read()
                            .count(record -> Arrays.equals((byte[]) record._2(), noise(random, 1 << 20)));
                })
                .first();
    }

    /** Times Spark's fetcher on the second executor, with either client, until all blocks have been in memory. */
    private static Map<String, Long> fetch(
            JavaSparkContext spark, int maps, int partitions, int size, boolean byFabric) {
        ShuffleDependency<?, ?, ?> dependency = write(spark, maps, partitions, size);
        return on(spark, IntStream.of(1))
                .map(_ -> {
                    TaskContext task = TaskContext.get();
                    SparkEnv env = SparkEnv.get();
                    BlockStoreClient client = byFabric
                            ? ((FabricShuffleManager) env.blockingShuffleManager())
                                    .client(task)
                                    .orElseThrow()
                            : env.blockManager().blockStoreClient();
                    TempShuffleReadMetrics metrics = new TempShuffleReadMetrics();
                    long start = System.nanoTime();
                    for (int partition = 0; partition < partitions; partition++) {
                        var blocks = new ShuffleRange(dependency, 0, Integer.MAX_VALUE, partition, partition + 1)
                                .fetch(client, task, metrics);
                        while (blocks.hasNext()) {
                            blocks.next()._2().close();
                        }
                    }
                    return new HashMap<>(
                            Map.of("fetchNanos", System.nanoTime() - start, "fetchedBytes", metrics.remoteBytesRead()));
                })
                .first();
    }
}
