package io.jfabric.streams.core;

import io.jfabric.os.Initialisers;
import io.jfabric.streams.StreamPath;

/** The {@link Initialisers} of streams. None needs native access. */
final class StreamClasses {
    static final Initialisers AT_OPENING = new Initialisers(StreamPath.class, """
            FabricChannel FabricSelector StreamPath core.ByteStream$1 core.ByteStream$Reading core.ByteStream$Writing
            core.Move$Background core.Move$Phase core.StreamsBean meeting.StreamSettings ring.Patience
            """);

    /** These load the JDK's access to memory, which a program is spared if its streams never get busy. */
    static final Initialisers AT_MEETING =
            new Initialisers(StreamPath.class, "meeting.CardEndpoint meeting.RingMemory meeting.ShmMeeting ring.Ring");

    private StreamClasses() {}
}
