package io.jfabric.runtime;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Child JVMs. */
final class Launch {
    private Launch() {}

    static ProcessBuilder java(Class<?> main, Map<String, String> environment, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "--class-path",
                System.getProperty("java.class.path"),
                main.getName());
        builder.command().addAll(List.of(arguments));
        builder.environment().putAll(environment);
        return builder.redirectErrorStream(true);
    }
}
