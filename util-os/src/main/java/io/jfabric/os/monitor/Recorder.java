package io.jfabric.os.monitor;

import jdk.jfr.FlightRecorder;

/**
 * The question that comes before any use of an event's class, since the runtime may lack {@code jdk.jfr}.
 *
 * <p>An event must never fail the work that it tells of, so one for which the heap has no room is dropped. Each place catches
 * {@link OutOfMemoryError} and {@link LinkageError} itself, and outside the event's class: a lambda for a shared guard, or the
 * initialisation of that class, would need the heap before any guard is reached.
 */
public final class Recorder {
    private static final boolean IS_PRESENT =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Recorder() {}

    /** Tells whether this JVM has ever made a flight recording. It costs one load. */
    public static boolean isOn() {
        return IS_PRESENT && FlightRecorder.isInitialized();
    }
}
