package io.jfabric.os.monitor;

import jdk.jfr.FlightRecorder;

/** The question that comes before any use of an event's class, since the runtime may lack {@code jdk.jfr}. */
public final class Recorder {
    private static final boolean IS_PRESENT =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Recorder() {}

    /** Tells whether this JVM has ever made a flight recording. It costs one load. */
    public static boolean isOn() {
        return IS_PRESENT && FlightRecorder.isInitialized();
    }
}
