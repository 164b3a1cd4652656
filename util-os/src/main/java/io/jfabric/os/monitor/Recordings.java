package io.jfabric.os.monitor;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/** Does for the flight recordings what the JVM's exit would. */
final class Recordings {
    private static final long PAUSE_NANOS = 10_000_000;

    private Recordings() {}

    /** The caller limits the time. */
    static void save() {
        for (Recording recording : FlightRecorder.getFlightRecorder().getRecordings()) {
            if (recording.getState() == RecordingState.RUNNING
                    && (recording.getDumpOnExit() || recording.getDestination() != null)) {
                save(recording);
            }
            while (recording.getState() == RecordingState.STOPPED && recording.getDestination() != null) {
                LockSupport.parkNanos(PAUSE_NANOS); // another thread has stopped it, and is writing it
            }
        }
    }

    /** Stopping a recording that has a destination writes it there, and closes it. */
    private static void save(Recording recording) {
        try {
            boolean _ = recording.stop();
            if (recording.getDestination() == null && recording.getState() != RecordingState.CLOSED) {
                recording.dump(
                        Path.of("hotspot-pid-" + ProcessHandle.current().pid() + "-id-" + recording.getId() + ".jfr"));
            }
        } catch (IllegalStateException hasBeenStopped) {
            // by another thread
        } catch (IOException e) {
            System.err.println("jfabric: cannot write the flight recording: " + e);
        }
    }
}
