package io.jfabric.core;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.os.monitor.Recorder;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Throttle;

/** Tells the flight {@link Recorder} of rare things. Until a recording has been made, a call allocates nothing. */
public final class Incidents {

    private Incidents() {}

    /** Records the first contact with a peer, or the first since it was lost. */
    public static void peerConnected(Address peer, PathChoice path) {
        if (Recorder.isOn()) {
            try {
                PeerConnected event = new PeerConnected();
                event.peer = peer.toString();
                event.path = path.name();
                event.reason = path.reason();
                event.commit();
            } catch (OutOfMemoryError | LinkageError _) {
                // the event is dropped
            }
        }
    }

    /** Records that the last contact with a peer has ended. */
    public static void peerLost(Address peer, String reason) {
        if (Recorder.isOn()) {
            try {
                PeerLost event = new PeerLost();
                event.peer = peer.toString();
                event.reason = reason;
                event.commit();
            } catch (OutOfMemoryError | LinkageError _) {
                // the event is dropped
            }
        }
    }

    /** Records that a fast path has failed, and a slower one is taken. */
    public static void fallbackTaken(String path, String reason) {
        if (Recorder.isOn()) {
            try {
                FallbackTaken event = new FallbackTaken();
                event.path = path;
                event.reason = reason;
                event.commit();
            } catch (OutOfMemoryError | LinkageError _) {
                // the event is dropped
            }
        }
    }

    /** Records that a stated bound holds work back. */
    public static void capReached(String cap) {
        if (Recorder.isOn()) {
            try {
                CapReached event = new CapReached();
                event.cap = cap;
                event.commit();
            } catch (OutOfMemoryError | LinkageError _) {
                // the event is dropped
            }
        }
    }

    /** Records an error entry. */
    public static void operationFailed(FailedCompletion failed) {
        if (Recorder.isOn() && failed.errno() != Errno.ECANCELED) {
            try {
                OperationFailed event = new OperationFailed();
                event.peer = failed.sourceAddress().map(Address::toString).orElse("");
                event.errno = failed.errno().name();
                event.reason = failed.message();
                event.tag = failed.tag();
                event.context = failed.context();
                event.commit();
            } catch (OutOfMemoryError | LinkageError _) {
                // the event is dropped
            }
        }
    }

    @Name("io.jfabric.OperationFailed")
    @Label("Operation Failed")
    @Category("jfabric")
    @Throttle("100/s")
    static final class OperationFailed extends Event {
        @Label("Sender")
        String peer = "";

        @Label("Error")
        String errno = "";

        @Label("Reason")
        String reason = "";

        @Label("Tag")
        long tag;

        @Label("Context")
        long context;
    }

    @Name("io.jfabric.PeerConnected")
    @Label("Peer Connected")
    @Category("jfabric")
    static final class PeerConnected extends Event {
        @Label("Peer")
        String peer = "";

        @Label("Path")
        String path = "";

        @Label("Reason")
        String reason = "";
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
