package io.jfabric.core;

import io.jfabric.Address;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Throttle;

/** Tells the flight recorder of rare things. Until a recording has been made, a call loads and allocates nothing. */
public final class Incidents {
    private static final boolean HAS_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Incidents() {}

    private static boolean isWatched() {
        return HAS_RECORDER && jdk.jfr.FlightRecorder.isInitialized();
    }

    /** Records that a link to or from a peer has ended. */
    public static void peerLost(Address peer, String reason) {
        if (isWatched()) {
            PeerLost event = new PeerLost();
            event.peer = peer.toString();
            event.reason = reason;
            event.commit();
        }
    }

    /** Records that a fast path has failed, and a slower one is taken. */
    public static void fallbackTaken(String path, String reason) {
        if (isWatched()) {
            FallbackTaken event = new FallbackTaken();
            event.path = path;
            event.reason = reason;
            event.commit();
        }
    }

    /** Records that a stated bound holds work back. */
    public static void capReached(String cap) {
        if (isWatched()) {
            CapReached event = new CapReached();
            event.cap = cap;
            event.commit();
        }
    }

    @Name("io.jfabric.PeerLost")
    @Label("Peer Lost")
    @Category("jfabric")
    static final class PeerLost extends Event {
        @Label("Peer")
        String peer = "";

        @Label("Reason")
        String reason = "";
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
    }

    @Name("io.jfabric.CapReached")
    @Label("Cap Reached")
    @Category("jfabric")
    @Throttle("20/s")
    static final class CapReached extends Event {
        @Label("Cap")
        String cap = "";
    }
}
