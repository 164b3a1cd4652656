package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.os.OsException;
import io.jfabric.provider.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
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
    private final MemorySegment answer = Arena.ofAuto().allocate(Frames.HEADER);
    private @Nullable Dial dial;
    private long received;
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
                dial = dialler.dial(peer, Greeting.INQUIRY);
                received = 0;
            }
            return (dial.step() && hear(dial)) || dialler.network().nanoTime() - startedAt > LONGEST_NANOS;
        } catch (OsException | FabricException cannotAsk) {
            return true;
        }
    }

    private boolean hear(Dial call) {
        long count = call.failure() != null ? 0 : call.socket.receive(answer, received, Frames.HEADER - received);
        received += Math.max(0, count);
        if (received == Frames.HEADER) {
            hasGone = Frames.flags(answer.get(JAVA_LONG_UNALIGNED, 0)) == Frames.STRANGER; // its port has another owner
            return true;
        }
        if (count != 0) {
            return false;
        }
        hasGone = call.wasRefused();
        close();
        return hasGone || ++tries == TRIES;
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
