package io.jfabric.os.monitor;

import java.util.stream.Stream;

/** Tells the thread on which a JVM accepts local JMX tools from those of its program. It stays once a tool has attached. */
public final class Tools {
    private static final String LISTENER = "sun.management.jmxremote.LocalRMIServerSocketFactory";

    private Tools() {}

    /** Tells whether a thread with some name may be that one. */
    public static boolean mayListen(String threadName) {
        return threadName.startsWith("RMI TCP Accept");
    }

    /** Tells whether such a thread is. */
    public static boolean listens(StackTraceElement[] stack) {
        return Stream.of(stack).anyMatch(frame -> frame.getClassName().startsWith(LISTENER));
    }
}
