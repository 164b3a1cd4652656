package io.jfabric.streams.core;

import io.jfabric.streams.StreamPath;
import io.jfabric.streams.meeting.Ends;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** The flight recorder's event of a busy stream that moves, comes back to TCP, or stays there. */
@Name("io.jfabric.StreamPath")
@Label("Stream Path")
@Category("jfabric")
@StackTrace(false)
final class PathEvent extends Event {
    @Label("Local Address")
    String local = "";

    @Label("Remote Address")
    String remote = "";

    @Label("Path")
    String path = "";

    @Label("Reason")
    String reason = "";

    static void record(Ends ends, StreamPath path, String reason) {
        PathEvent event = new PathEvent();
        event.local = Ends.describe(ends.local());
        event.remote = Ends.describe(ends.remote());
        event.path = Move.nameOf(path);
        event.reason = reason;
        event.commit();
    }
}
