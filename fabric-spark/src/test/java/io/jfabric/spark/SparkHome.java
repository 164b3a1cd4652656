package io.jfabric.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/** A Spark installation made of this JVM's class path, less all of jfabric. An application gets that from the bundle alone. */
final class SparkHome {
    static final String FABRIC = "spark.shuffle.manager=" + FabricShuffleManager.class.getName();
    static final String LOCAL_CLUSTER = "local-cluster[2,1,1024]";

    private final Path home;

    SparkHome(Path directory) throws IOException {
        home = directory.toAbsolutePath();
        Files.createDirectories(home.resolve("jars"));
        for (String entry : System.getProperty("java.class.path").split(":", -1)) {
            Path jar = Path.of(entry).toAbsolutePath();
            if (entry.endsWith(".jar") && !entry.matches(".*/(target|io/jfabric)/.*")) {
                Files.createSymbolicLink(home.resolve("jars").resolve(jar.getFileName()), jar);
            }
        }
        Files.writeString(Files.createDirectory(home.resolve("conf")).resolve("log4j2.properties"), """
                rootLogger = warn, console
                appender.console.type = Console
                appender.console.name = console
                appender.console.target = SYSTEM_ERR
                appender.console.layout.type = PatternLayout
                appender.console.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1}: %m%n%ex
                """);
        String classes = SparkHome.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                home.resolve("app.jar").toString(),
                                "-C",
                                classes,
                                "."))
                .isZero();
    }

    /** Returns the command for one of Spark's main classes. Everything stays on loopback, and errors go to a log. */
    ProcessBuilder command(String main, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                home + "/conf:" + home + "/jars/*");
        builder.command().addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
        builder.command().add(main);
        builder.command().addAll(List.of(arguments));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME",
                        System.getProperty("java.home"),
                        "SPARK_HOME",
                        home.toString(),
                        "SPARK_SCALA_VERSION",
                        "2.13",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "SPARK_LOCAL_HOSTNAME",
                        "localhost",
                        "SPARK_LOCAL_DIRS",
                        home.resolve("scratch").toString()));
        return builder.directory(home.toFile())
                .redirectError(
                        ProcessBuilder.Redirect.appendTo(home.resolve("stderr").toFile()));
    }

    /** Starts {@link Driver} as {@code spark-submit} does. */
    Application submit(String master, String... settings) throws IOException {
        ProcessBuilder builder = command(
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                master,
                "--class",
                Driver.class.getName(),
                "--jars",
                System.getProperty("jfabric.test.bundle"));
        Stream.concat(
                        Stream.of(
                                "spark.ui.enabled=false",
                                "spark.locality.wait.process=1h",
                                "spark.shuffle.readHostLocalDisk=false",
                                "spark.shuffle.io.retryWait=1s"),
                        Stream.of(settings))
                .forEach(setting -> builder.command().addAll(List.of("--conf", setting)));
        builder.command().add(home.resolve("app.jar").toString());
        return new Application(builder.start());
    }

    /** Returns what Spark's processes have logged. */
    String logs() throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(home)) {
            for (Path log : files.filter(file -> file.endsWith("stderr")).toList()) {
                all.append(Files.readString(log));
            }
        }
        return all.toString();
    }

    /** Ends a process and all that it has started. */
    static void end(Process process) {
        List<ProcessHandle> all = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
        all.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    /** A running {@link Driver}. */
    final class Application implements AutoCloseable {
        private final Process process;

        private Application(Process process) {
            this.process = process;
            var _ = process.onExit().orTimeout(20, TimeUnit.MINUTES).whenComplete((_, _) -> end(process));
        }

        /** Runs a workload, and returns its figures. */
        Map<String, Long> run(String workload) throws IOException {
            process.outputWriter().append(workload).append("\n").flush();
            String line = process.inputReader().readLine();
            if (line == null) {
                throw new AssertionError(workload + " has failed:\n" + logs());
            }
            return Stream.of(line.split(" ", -1))
                    .map(pair -> pair.split("=", 2))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> Long.valueOf(pair[1])));
        }

        @Override
        public void close() {
            end(process);
        }
    }
}
