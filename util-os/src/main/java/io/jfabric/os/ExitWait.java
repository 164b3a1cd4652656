package io.jfabric.os;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the JVM's exit waits for: the bytes of completed sends that are still on this host. There is one shutdown hook,
 * and only while something is open, so that it keeps no class loader alive.
 */
public final class ExitWait implements AutoCloseable {
    private static final Set<ExitWait> OPEN = new LinkedHashSet<>();
    private static @Nullable Thread hook;

    private final LongConsumer wait;

    /**
     * Has the exit run an action, beside the program's other threads. Its argument is the {@link System#nanoTime} at
     * which the exit began, from which it must bound its wait.
     */
    public ExitWait(LongConsumer wait) {
        this.wait = wait;
    }

    /** Starts to apply, and returns this object. */
    public ExitWait open() {
        synchronized (OPEN) {
            if (hook == null) {
                Thread fresh = Threads.daemon("jfabric-exit", ExitWait::runAll);
                try {
                    Runtime.getRuntime().addShutdownHook(fresh);
                    hook = fresh;
                } catch (IllegalStateException exitHasBegun) {
                    // so the caller is another hook, which the exit waits for
                }
            }
            OPEN.add(this);
        }
        return this;
    }

    private static void runAll() {
        long start = System.nanoTime();
        List<ExitWait> all;
        synchronized (OPEN) {
            all = List.copyOf(OPEN);
        }
        all.forEach(open -> open.wait.accept(start));
    }

    /** Reports a loss at the exit, when the JDK's logging has closed its handlers. */
    public static void warn(String message) {
        System.err.println("io.jfabric WARNING: " + message);
    }

    @Override
    public void close() {
        synchronized (OPEN) {
            if (OPEN.remove(this) && OPEN.isEmpty() && hook != null) {
                try {
                    boolean _ = Runtime.getRuntime().removeShutdownHook(hook);
                    hook = null;
                } catch (IllegalStateException exitHasBegun) {
                    // and the hook with it
                }
            }
        }
    }
}
