package io.jfabric.core.waiting;

import io.jfabric.os.monitor.Recorder;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

/** Tells the flight {@link Recorder} of a wait on a queue or a counter. */
public final class WaitEvents {
    private WaitEvents() {}

    /** Begins an event, or returns null if there is to be none. */
    public static @Nullable Wait start() {
        try {
            if (Recorder.isOn()) {
                Wait event = new Wait();
                event.begin();
                return event;
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
        return null;
    }

    /** Ends what {@link #start} has returned. */
    public static void finish(@Nullable Wait event, boolean isReady) {
        try {
            if (event != null) {
                event.gaveUp = !isReady;
                event.commit();
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
    }

    /** The event. */
    @Name("io.jfabric.CompletionWait")
    @Label("Completion Wait")
    @Category("jfabric")
    @Threshold("20 ms")
    public static final class Wait extends Event {
        @Label("Timed Out or Signalled")
        boolean gaveUp;
    }
}
