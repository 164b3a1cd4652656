package io.jfabric.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times the fetch and whole jobs, by the fabric and by Spark's Netty, in interleaved turns. {@code benchmarks/spark} runs it. */
public final class ShuffleBenchmark {
    private static final int WARM_UP = 5;
    private static final int ROUNDS = Integer.getInteger("rounds", 21);
    private static final String KRYO = "spark.serializer=org.apache.spark.serializer.KryoSerializer";

    private interface Turn {
        long nanos() throws IOException;
    }

    private ShuffleBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        SparkHome home = new SparkHome(Path.of(arguments[0]));
        IO.println("| work | jfabric, ms | Netty, ms | lead (quartiles) |\n|---|--:|--:|--:|");
        try (var fabric = home.submit(SparkHome.LOCAL_CLUSTER, KRYO, SparkHome.FABRIC);
                var netty = home.submit(SparkHome.LOCAL_CLUSTER, KRYO)) {
            netty.run("paths");
            fetches("the fetch of 128 blocks of 4 MiB", fabric, "16 8 " + (4 << 20));
            fetches("the fetch of 2,048 blocks of 128 KiB", fabric, "64 32 " + (128 << 10));
            fetches("the fetch of 10,000 blocks of 2 KiB", fabric, "200 50 2048");
            jobs("a job that shuffles 64 blocks of 4 MiB", fabric, netty, "spread 8 2048 16384 8");
            jobs("a job that shuffles 4,096 blocks of 2 KiB", fabric, netty, "spread 64 512 256 64");
            if (fabric.run("paths").get("sparkBytes") != 0) {
                throw new AssertionError("some fetches have not taken the fabric:\n" + home.logs());
            }
        }
    }

    private static void fetches(String name, SparkHome.Application spark, String shape) throws IOException {
        Turn[] turns = IntStream.of(1, 0)
                .<Turn>mapToObj(byFabric -> () -> {
                    Map<String, Long> figures = spark.run("fetch " + shape + " " + byFabric);
                    assertThat(figures.get("fetchedBytes"))
                            .isGreaterThan(Stream.of(shape.split(" ", -1))
                                    .mapToLong(Long::parseLong)
                                    .reduce(1, Math::multiplyExact));
                    return figures.get("fetchNanos");
                })
                .toArray(Turn[]::new);
        compare(name, turns);
    }

    private static void jobs(String name, SparkHome.Application fabric, SparkHome.Application netty, String job)
            throws IOException {
        compare(
                name,
                Stream.of(fabric, netty)
                        .<Turn>map(spark -> () -> {
                            long nanos = spark.run(job).get("nanos");
                            spark.run("remove");
                            return nanos;
                        })
                        .toArray(Turn[]::new));
    }

    private static void compare(String name, Turn[] turns) throws IOException {
        double[][] times = new double[2][ROUNDS];
        for (int round = -WARM_UP; round < ROUNDS; round++) {
            for (int side : new int[] {round & 1, ~round & 1}) {
                times[side][Math.max(round, 0)] = turns[side].nanos() / 1e6;
            }
        }
        double[] leads = IntStream.range(0, ROUNDS)
                .mapToDouble(round -> times[1][round] / times[0][round])
                .sorted()
                .toArray();
        Stream.of(times).forEach(Arrays::sort);
        IO.println(String.format(
                Locale.ROOT,
                "| %s | %.0f | %.0f | %.2f (%.2f to %.2f) |",
                name,
                times[0][ROUNDS / 2],
                times[1][ROUNDS / 2],
                leads[ROUNDS / 2],
                leads[ROUNDS / 4],
                leads[3 * ROUNDS / 4]));
    }
}
