package io.jfabric.standin;

import java.nio.file.Path;
import java.util.List;

/** Child JVMs that have this one's classes. */
public final class Jvm {
    private Jvm() {}

    /** Returns the command for a main class, after some options for the JVM. Its errors go to this process's. */
    public static ProcessBuilder of(Class<?> main, List<String> options, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--class-path",
                System.getProperty("java.class.path"));
        builder.command().addAll(options);
        builder.command().add(main.getName());
        builder.command().addAll(List.of(arguments));
        return builder.redirectError(ProcessBuilder.Redirect.INHERIT);
    }
}
