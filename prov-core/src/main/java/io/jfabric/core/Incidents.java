package io.jfabric.core;

import io.jfabric.Address;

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
            Events.PeerLost.record(peer.toString(), reason);
        }
    }

    /** Records that a fast path has failed, and a slower one is taken. */
    public static void fallbackTaken(String path, String reason) {
        if (isWatched()) {
            Events.FallbackTaken.record(path, reason);
        }
    }

    /** Records that a stated bound holds work back. */
    public static void capReached(String cap) {
        if (isWatched()) {
            Events.CapReached.record(cap);
        }
    }
}
