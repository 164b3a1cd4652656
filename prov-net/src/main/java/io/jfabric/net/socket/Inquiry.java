package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a peer is still there, after a connection has ended with promised packets unacknowledged. If it has
 * gone, nobody misses them. If it is there, or has a successor, or cannot be asked, their loss must be reported.
 */
final class Inquiry {
    private static final long LONGEST_NANOS = 5_000_000_000L;

    /** A listener may take a call in the moment in which its process dies. */
    private static final int TRIES = 3;

    final Address peer;
    final Failure failure;

    private final Dialler dialler;
    private final long startedAt;
    private @Nullable Dial dial;
    private int tries;
    private boolean hasGone;

    Inquiry(Dialler dialler, Address peer, Failure failure) {
        this.dialler = dialler;
        this.peer = peer;
        this.failure = failure;
        startedAt = dialler.network().nanoTime();
    }

    /** Does what can be done now, and tells whether the inquiry is over. */
    boolean step() {
        try {
            if (dial == null) {
                dialler.greeting().checkCanGreet(peer);
                dial = new Dial(dialler, peer, Greeting.INQUIRY, () -> {});
                dial.start();
            }
        } catch (OsException | FabricException cannotAsk) {
            return true;
        }
        Dial.Outcome outcome = dial.outcome();
        if (outcome instanceof Dial.Failed failed) {
            hasGone = failed.peerHasGone();
            close();
            return hasGone || ++tries == TRIES;
        }
        return outcome != null || dialler.network().nanoTime() - startedAt > LONGEST_NANOS;
    }

    boolean peerHasGone() {
        return hasGone;
    }

    void close() {
        if (dial != null) {
            dial.close();
            dial = null;
        }
    }
}
