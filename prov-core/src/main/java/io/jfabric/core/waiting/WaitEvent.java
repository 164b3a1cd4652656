package io.jfabric.core.waiting;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;

/** The flight recorder's event of a wait on a queue or a counter. */
@Name("io.jfabric.CompletionWait")
@Label("Completion Wait")
@Category("jfabric")
@Threshold("20 ms")
public final class WaitEvent extends Event {
    @Label("Timed Out or Signalled")
    boolean gaveUp;

    private WaitEvent() {}

    /** Begins an event. The recorder must be on. */
    public static WaitEvent start() {
        WaitEvent event = new WaitEvent();
        event.begin();
        return event;
    }

    /** Ends the event. */
    public void finish(boolean isReady) {
        gaveUp = !isReady;
        commit();
    }
}
