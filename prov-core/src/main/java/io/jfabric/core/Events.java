package io.jfabric.core;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Throttle;

/** The flight recorder's event types. */
final class Events {
    private Events() {}

    @Name("io.jfabric.PeerLost")
    @Label("Peer Lost")
    @Category("jfabric")
    static final class PeerLost extends Event {
        @Label("Peer")
        String peer = "";

        @Label("Reason")
        String reason = "";

        static void record(String peer, String reason) {
            PeerLost event = new PeerLost();
            event.peer = peer;
            event.reason = reason;
            event.commit();
        }
    }

    @Name("io.jfabric.FallbackTaken")
    @Label("Fallback Taken")
    @Category("jfabric")
    @Throttle("20/s")
    static final class FallbackTaken extends Event {
        @Label("Path Given Up")
        String path = "";

        @Label("Reason")
        String reason = "";

        static void record(String path, String reason) {
            FallbackTaken event = new FallbackTaken();
            event.path = path;
            event.reason = reason;
            event.commit();
        }
    }

    @Name("io.jfabric.CapReached")
    @Label("Cap Reached")
    @Category("jfabric")
    @Throttle("20/s")
    static final class CapReached extends Event {
        @Label("Cap")
        String cap = "";

        static void record(String cap) {
            CapReached event = new CapReached();
            event.cap = cap;
            event.commit();
        }
    }
}
