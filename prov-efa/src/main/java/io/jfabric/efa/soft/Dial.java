package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.os.OsException;
import io.jfabric.provider.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A call, until its greeting has been sent. The endpoint's thread takes it forward when it polls, and the domain's thread
 * when it does not, so that a listener is never kept waiting by a program that computes.
 */
final class Dial {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);

    final Network.Socket socket;
    private final Dialler dialler;
    private final Address peer;
    private final int session;
    private final long startedAt;
    private final MemorySegment buffer = Arena.ofAuto().allocate(Greeting.BYTES);
    private final int challengeLength;
    private boolean connected;
    private long received;

    private boolean watched;
    private boolean over;
    private boolean refused;
    private @Nullable Failure failure;

    Dial(Dialler dialler, Network.Socket socket, Address peer, int session) {
        this.dialler = dialler;
        this.socket = socket;
        this.peer = peer;
        this.session = session;
        startedAt = dialler.network().nanoTime();
        challengeLength = SoftAddresses.isNamed(peer) ? Greeting.CHALLENGE_BYTES : 0;
    }

    /** Does what can be done now, and tells whether the call is over, well or not. */
    synchronized boolean step() {
        if (!over && connect() && hearChallenge()) {
            greet();
        }
        if (!over && !watched) {
            watch(FIRST_PAUSE);
            watched = true;
        }
        return over;
    }

    private void watch(Duration pause) {
        dialler.network().after(pause, () -> {
            if (step()) {
                dialler.wake().run();
            } else {
                watch(pause.compareTo(LONGEST_PAUSE) < 0 ? pause.multipliedBy(2) : pause);
            }
        });
    }

    private boolean connect() {
        try {
            if (!connected && socket.connect(SoftAddresses.socketOf(peer))) {
                socket.growReceiveBuffer(Dialler.RECEIVE_BUFFER); // only now, or it would bound the window's scale
                connected = true;
            } else if (!connected
                    && dialler.network().nanoTime() - startedAt
                            > dialler.patience().toNanos()) {
                fail(dialler.silenceOf(peer));
            }
        } catch (OsException e) {
            refused = e.errno() == OsException.ECONNREFUSED;
            fail(new Failure(
                    Errno.ECONNREFUSED,
                    "cannot reach " + peer + " (" + e.getMessage()
                            + "): it has closed or not yet opened, or listens on loopback only; see FI_EFA_IFACE"));
        }
        return connected;
    }

    private boolean hearChallenge() {
        if (received < challengeLength) {
            received += count(socket.receive(buffer, received, challengeLength - received));
        }
        return received == challengeLength;
    }

    /** An empty send buffer takes all of it. If the listener has hung up instead, reading finds that and the reason. */
    private void greet() {
        byte[] challenge = buffer.asSlice(0, challengeLength).toArray(JAVA_BYTE);
        buffer.copyFrom(MemorySegment.ofArray(dialler.greeting().write(peer, challenge, session)));
        socket.send(buffer, 0, Greeting.BYTES, false);
        over = true;
    }

    private long count(long result) {
        if (result == 0) {
            fail(Frames.unheard(peer));
        }
        return Math.max(0, result);
    }

    private void fail(Failure cause) {
        failure = cause;
        over = true;
    }

    /** Returns why the call has failed, if it has. */
    synchronized @Nullable Failure failure() {
        return failure;
    }

    /** Tells whether the peer's host has said that nobody listens. */
    synchronized boolean wasRefused() {
        return refused;
    }

    /** Closes the socket, which the domain's thread then leaves alone. */
    synchronized void close() {
        over = true;
        socket.close();
    }
}
