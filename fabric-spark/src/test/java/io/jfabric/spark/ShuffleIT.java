package io.jfabric.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs Spark with the bundle, beside Spark's own manager. */
@Tag("slow")
@Timeout(400)
class ShuffleIT {
    private static final List<String> JOBS = List.of("sort", "join", "aggregate", "combine-and-sort", "sql");
    private static final String SPREAD = " 4 1000 8000 2";
    private static final String BRIEF = "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
    private static final Map<String, Map<String, Long>> EXPECTED = new HashMap<>();

    private SparkHome home;

    @BeforeAll
    static void runSparksOwnManager(@TempDir Path directory) throws IOException {
        try (var spark = new SparkHome(directory).submit(SparkHome.LOCAL_CLUSTER, BRIEF)) {
            spark.run("paths"); // as below, since a sort samples by its RDD's number
            for (String job : JOBS) {
                EXPECTED.put(job, spark.run(job));
            }
            long before = bytesOverTcp();
            EXPECTED.put("spread", spark.run("spread" + SPREAD));
            assertThat(bytesOverTcp() - before)
                    .isGreaterThan(EXPECTED.get("spread").get("remoteBytes"));
        }
        assertThat(EXPECTED.get("sql")).containsEntry("adapted", 1L);
    }

    @BeforeEach
    void install(@TempDir Path directory) throws IOException {
        home = new SparkHome(directory);
    }

    private static void jobsTake(String path, SparkHome.Application spark) throws IOException {
        spark.run("paths");
        long before = bytesOverTcp();
        long remote = 0;
        for (String job : JOBS) {
            Map<String, Long> figures = spark.run(job);
            for (String figure : List.of("result", "records", "bytes")) {
                assertThat(figures.get(figure))
                        .as("%s of %s", figure, job)
                        .isEqualTo(EXPECTED.get(job).get(figure));
            }
            remote += figures.get("remoteBytes");
        }
        assertThat(remote).isGreaterThan(30 << 20);
        assertThat(bytesOverTcp() - before).isLessThan(remote / 4);
        assertThat(spark.run("paths")).containsEntry(path, remote).containsEntry("sparkBytes", 0L);
    }

    private static void aKilledExecutorCostsOnlyARerun(SparkHome.Application spark) throws IOException {
        Map<String, Long> figures = spark.run("spread-and-kill" + SPREAD);
        assertThat(figures.get("result")).isEqualTo(EXPECTED.get("spread").get("result"));
        assertThat(figures.get("fetchFailures")).isPositive();
    }

    /** So little may be in flight that a killed executor's blocks cannot all have been fetched yet. */
    private SparkHome.Application submit(String master, String... more) throws IOException {
        return home.submit(
                master,
                Stream.concat(Stream.of(SparkHome.FABRIC, BRIEF, "spark.reducer.maxSizeInFlight=1m"), Stream.of(more))
                        .toArray(String[]::new));
    }

    @Test
    void oneHostShufflesThroughSharedMemory() throws IOException {
        try (var spark = submit(SparkHome.LOCAL_CLUSTER)) {
            jobsTake("shmBytes", spark);
            Map<String, Long> files = spark.run("remove");
            assertThat(files.get("before")).isPositive();
            assertThat(files.get("after")).isZero();

            Map<String, Long> skew = spark.run("skew");
            assertThat(skew).containsEntry("result", 2100L);
            assertThat(spark.run("paths").get("shmBytes")).isGreaterThan(2L << 30);
            aKilledExecutorCostsOnlyARerun(spark);
        }
    }

    @Test
    void aStoppedExecutorIsSoonLeftToSparkAndLaterTakesTheFabricAgain() throws Exception {
        try (var spark = submit(SparkHome.LOCAL_CLUSTER)) {
            String fetch = "fetch 2 2 100000 1";
            long size = spark.run(fetch).get("fetchedBytes");
            long writer = spark.run("writer").get("pid");
            signal("STOP", writer);
            FutureTask<Map<String, Long>> waiting = new FutureTask<>(() -> spark.run(fetch));
            Thread.startVirtualThread(waiting);
            while (!home.logs().contains("has not answered for 2000 ms")) {
                Thread.sleep(100);
            }
            signal("CONT", writer);
            assertThat(waiting.get()).containsEntry("fetchedBytes", size).containsEntry("fetchFailures", 0L);
            Map<String, Long> paths = spark.run("paths");
            assertThat(paths.get("sparkBytes")).isPositive();
            while (spark.run("paths").get("shmBytes").equals(paths.get("shmBytes"))) {
                spark.run(fetch);
            }
        }
    }

    private static void signal(String name, long pid) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid)
                        .start()
                        .waitFor())
                .isZero();
    }

    private static long registrations(Path network) throws IOException {
        try (Stream<String> lines = Files.lines(network.resolve("trace"))) {
            return lines.filter(line -> line.contains(" reg_mr")).count();
        }
    }

    @Test
    void twoHostsOfAStandaloneClusterShuffleThroughCards(@TempDir Path network) throws Exception {
        var _ = Emulator.prefix();
        int port = Loopback.freePort();
        String master = "spark://localhost:" + port;
        List<Process> daemons = new ArrayList<>();
        try {
            ProcessBuilder first = home.command(
                    "org.apache.spark.deploy.master.Master",
                    "--host",
                    "localhost",
                    "--port",
                    "" + port,
                    "--webui-port",
                    "0");
            first.command().add(1, "-Dspark.master.rest.enabled=false");
            daemons.add(first.start());
            for (int host = 1; host <= 2; host++) {
                ProcessBuilder worker = home.command(
                        "org.apache.spark.deploy.worker.Worker",
                        "--cores",
                        "1",
                        "--memory",
                        "1g",
                        "--webui-port",
                        "0",
                        "--work-dir",
                        "work" + host,
                        master);
                Emulator.on(
                                network,
                                "EFA_EMULATOR_HOST=" + host,
                                "EFA_EMULATOR_TRACE=" + network.resolve("trace"),
                                "FI_SHM_DIR=" + Files.createDirectory(network.resolve("shm" + host)))
                        .accept(worker);
                daemons.add(worker.start());
            }
            try (var spark = submit(master)) {
                jobsTake("cardBytes", spark);
                long before = registrations(network);
                assertThat(spark.run("fetch 4 8 " + (4 << 20) + " 1").get("fetchedBytes"))
                        .isGreaterThan(128 << 20);
                assertThat(registrations(network) - before).isBetween(1L, 24L);
                aKilledExecutorCostsOnlyARerun(spark);
            }
        } finally {
            daemons.forEach(SparkHome::end);
        }
    }

    @Test
    void executorsThatNoFabricJoinsUseSparksFetch(@TempDir Path sockets) throws IOException {
        Files.createDirectory(sockets.resolve("0"));
        Files.createDirectory(sockets.resolve("1"));
        try (var spark =
                submit(SparkHome.LOCAL_CLUSTER, BRIEF + " -Djfabric.shm.dir=" + sockets + "/{{EXECUTOR_ID}}")) {
            Map<String, Long> figures = spark.run("spread" + SPREAD);
            assertThat(figures.get("result")).isEqualTo(EXPECTED.get("spread").get("result"));
            assertThat(spark.run("paths"))
                    .containsEntry("shmBytes", 0L)
                    .containsEntry("sparkBytes", figures.get("remoteBytes"));
            assertThat(home.logs()).containsOnlyOnce("blocks of executor 0, because no fabric reaches it");
        }
    }

    @Test
    void withNetworkEncryptionNothingTakesTheFabric() throws IOException {
        try (var spark = submit(
                SparkHome.LOCAL_CLUSTER,
                "spark.authenticate=true",
                "spark.authenticate.secret=test",
                "spark.network.crypto.enabled=true")) {
            long before = bytesOverTcp();
            Map<String, Long> figures = spark.run("spread" + SPREAD);
            assertThat(figures.get("result")).isEqualTo(EXPECTED.get("spread").get("result"));
            assertThat(bytesOverTcp() - before).isGreaterThan(figures.get("remoteBytes"));
            assertThat(home.logs()).contains("because network encryption is on");
        }
    }

    /** Returns the bytes that this process's descendants have sent on the TCP connections that they have open. */
    private static long bytesOverTcp() throws IOException {
        Set<String> ours = ProcessHandle.current()
                .descendants()
                .map(process -> "pid=" + process.pid() + ",")
                .collect(Collectors.toSet());
        Pattern sent = Pattern.compile("bytes_acked:(\\d+)");
        return new ProcessBuilder("ss", "-HOtinp")
                .start()
                .inputReader()
                .lines()
                .filter(line -> ours.stream().anyMatch(line::contains))
                .flatMap(line -> sent.matcher(line).results())
                .mapToLong(figure -> Long.parseLong(figure.group(1)))
                .sum();
    }
}
