package io.jfabric.conformance.harness;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Hints;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node in another JVM, which has this one's classes and settings. Between tasks it polls, unless it is paused. */
public final class Child implements Partner {

    private final Process process;
    private final Pipe pipe;
    private final StringBuilder log = new StringBuilder();
    private Testbed testbed;
    private @Nullable Address address;
    private boolean awaitsReply;

    Child(Testbed testbed, Consumer<ProcessBuilder> launch, List<String> jvmOptions) {
        this.testbed = testbed;
        ProcessBuilder builder = new ProcessBuilder(command(jvmOptions));
        launch.accept(builder);
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        pipe = new Pipe(process.getInputStream(), process.getOutputStream());
        Thread.ofPlatform().daemon().start(() -> process.errorReader().lines().forEach(this::log));
    }

    private static List<String> command(List<String> jvmOptions) {
        String classPath = Stream.of("java.class.path", "jdk.module.path")
                .map(name -> System.getProperty(name, ""))
                .filter(path -> !path.isEmpty())
                .flatMap(path -> Stream.of(path.split(File.pathSeparator, -1)))
                .flatMap(entry -> Stream.of(entry, entry + "/*")) // a module path may name a directory of jars
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+DisplayVMOutputToStderr",
                "-XX:-UsePerfData",
                "-Xlog:disable",
                "--class-path",
                classPath));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("jfabric.") || name.startsWith("jna."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.addAll(jvmOptions);
        command.add(ChildMain.class.getName());
        return command;
    }

    private synchronized void log(String line) {
        log.append(line).append('\n');
    }

    /** Returns what the process has written to its standard error so far. */
    public synchronized String log() {
        return log.toString();
    }

    /** Closes all that the process has open, and opens a new node there. */
    public void reopen(Hints hints) {
        reopen(hints, Node.Setup.PLAIN);
    }

    void reopen(Hints hints, Node.Setup setup) {
        address = (Address) ask(new ChildMain.Open(hints, setup));
    }

    /** Closes all that the process has open, and tells whether it can be used again. */
    boolean clear() {
        return !awaitsReply && process.isAlive() && ask(ChildMain.CLOSE).equals(ChildMain.CLOSE);
    }

    void moveTo(Testbed next) {
        testbed = next;
    }

    @Override
    public Address address() {
        return requireNonNull(address);
    }

    @Override
    @SuppressWarnings("unchecked") // the reply is the task's own result
    public <T> T call(Task<T> task) {
        return (T) ask(task);
    }

    private Object ask(Object request) {
        pipe.send(request);
        awaitsReply = true;
        testbed.driveUntil("the child process", pipe::isReady);
        awaitsReply = false;
        Object reply = pipe.take();
        if (reply == null) {
            throw new AssertionError(
                    "the child process ended with " + process.onExit().join().exitValue() + "\n" + log());
        }
        return switch (reply) {
            case RuntimeException thrown -> throw thrown;
            case Throwable thrown -> throw new AssertionError("in the child process: " + thrown, thrown);
            default -> reply;
        };
    }

    /** Returns the process. */
    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Lets the process exit without closing anything, and waits until it has. */
    public void exit() {
        pipe.close();
        process.onExit().join();
    }

    @Override
    public void kill() {
        process.toHandle().destroyForcibly();
        exit();
    }
}
