package io.jfabric.net.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.core.Failures;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.Heap;
import io.jfabric.os.OsException;
import io.jfabric.os.noise.Handshake;
import io.jfabric.spi.Failure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A call, until its {@link Greeting} is over. It runs on the domain's thread and under its own monitor, so that it goes
 * on while the program computes.
 */
final class Dial {
    /** How a call has ended. */
    sealed interface Outcome {}

    /** The listener has accepted the call. Without keys, the frames go in the clear. */
    record Answered(ByteSocket socket, Handshake.@Nullable Keys keys) implements Outcome {}

    /** The call has failed. The peer has gone if nobody listens at its port, or if the port has another owner. */
    record Failed(Failure failure, boolean peerHasGone) implements Outcome {}

    private static final long SHORTEST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 100_000_000;

    private static final Failed OUT_OF_HEAP =
            new Failed(new Failure(Errno.ENOMEM, "the heap ran out in the middle of a handshake"), false);

    private final Dialler dialler;
    private final Network network;
    private final Address peer;
    private final int session;
    private final Runnable onEnd;

    private GreetingSocket line;
    private long startedAt;
    private @Nullable Handshake handshake;
    private Handshake.@Nullable Keys keys;
    private byte[] introduction = {};
    private boolean over;
    private volatile @Nullable Outcome outcome;

    /** Makes a socket, or throws an {@link OsException}. The domain's thread runs {@code onEnd} once there is an outcome. */
    Dial(Dialler dialler, Address peer, int session, Runnable onEnd) {
        this.dialler = dialler;
        this.peer = peer;
        this.session = session;
        this.onEnd = onEnd;
        network = dialler.network();
        line = new GreetingSocket(dialler.openSocket(peer));
        startedAt = network.nanoTime();
    }

    void start() {
        network.after(Duration.ZERO, this::round);
    }

    /** Returns how the call has ended, or {@code null} while it goes on. */
    @Nullable
    Outcome outcome() {
        return outcome;
    }

    /** Looks at what makes no event: a connection that has been made, and a host that has fallen silent. */
    private void round() {
        long waited = step(this::look);
        if (waited >= 0) {
            network.after(
                    Duration.ofNanos(Math.clamp(waited / 8, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS)), this::round);
        }
    }

    /** Runs an action unless the call is over, and returns for how long the call has gone on, or -1 if it is over. */
    private long step(Runnable action) {
        synchronized (this) {
            if (over) {
                return -1;
            }
            Heap.checkRoom();
            try {
                action.run();
            } catch (OsException e) {
                end(new Failed(Failures.ofSystem("connect to " + peer, e), false));
            } catch (OutOfMemoryError e) {
                end(OUT_OF_HEAP);
            }
            if (!over) {
                return network.nanoTime() - startedAt;
            }
        }
        onEnd.run(); // outside the monitor, which the endpoint takes to close this
        return -1;
    }

    private void look() {
        if (handshake == null && connect()) {
            line.socket.growReceiveBuffer(Dialler.RECEIVE_BUFFER); // only now, or it would bound the window's scale
            handshake = dialler.greeting().start(peer);
            introduction = dialler.greeting().introduction(session, network.ends(line.socket));
            line.socket.sendWhole(Greeting.opening(handshake, introduction));
            line.expect(Frames.HEADER + Greeting.ANSWER_BYTES);
            network.watch(line.socket, () -> step(this::hear));
        } else if (!over && isSilent()) {
            end(new Failed(dialler.silenceOf(peer), false));
        }
    }

    private boolean isSilent() {
        return network.nanoTime() - startedAt > dialler.patience().toNanos()
                && (handshake == null || line.socket.isSilentFor(dialler.patience()));
    }

    private boolean connect() {
        try {
            return network.connect(line.socket, peer);
        } catch (Network.Unreachable e) {
            end(new Failed(
                    new Failure(Errno.ECONNREFUSED, "cannot reach " + peer + " " + e.getMessage()), e.peerHasGone));
            return false;
        }
    }

    private void hear() {
        if (handshake == null) {
            return; // it was for an earlier socket
        }
        boolean whole = line.receive();
        long header =
                ByteBuffer.wrap(line.message).order(ByteOrder.LITTLE_ENDIAN).getLong();
        if (line.length >= Frames.HEADER
                && header != Frames.header(Frames.GREETING, 0, line.message.length - Frames.HEADER)) {
            rejected(header == Frames.header(Frames.REJECT, Frames.flags(header), 0) ? Frames.flags(header) : 0);
        } else if (line.hasEnded) {
            end(new Failed(Frames.withTrouble(Frames.unheard(peer), line.socket), false));
        } else if (whole && !take(Arrays.copyOfRange(line.message, Frames.HEADER, line.length))) {
            end(new Failed(Frames.rejection(peer, 0), false));
        }
    }

    /** Takes the listener's next message, and tells whether that was genuine. */
    private boolean take(byte[] message) {
        if (keys != null) {
            byte[] verdict = keys.receiving().open(message);
            if (verdict != null) {
                end(new Answered(line.socket, Greeting.encrypts(verdict) ? keys : null));
            }
            return verdict != null;
        }
        if (requireNonNull(handshake).read(message) == null) {
            return false;
        }
        keys = handshake.split();
        try {
            line.socket.sendWhole(keys.sending().seal(introduction));
        } catch (OsException hasBeenReset) {
            end(new Failed(Frames.unheard(peer), false));
        }
        line.expect(Frames.HEADER + Greeting.VERDICT_BYTES);
        return true;
    }

    private void rejected(int reason) {
        if (reason != Frames.TRY_AGAIN) {
            end(new Failed(Frames.rejection(peer, reason), reason == Frames.STRANGER));
            return;
        }
        network.forget(line.socket);
        line.socket.close();
        line = new GreetingSocket(dialler.openSocket(peer));
        startedAt = network.nanoTime();
        handshake = null;
        keys = null;
    }

    private void end(Outcome result) {
        network.forget(line.socket);
        over = true;
        outcome = result;
    }

    /** Closes the socket, which the domain's thread then leaves alone. */
    synchronized void close() {
        over = true;
        network.forget(line.socket);
        line.socket.close();
    }
}
