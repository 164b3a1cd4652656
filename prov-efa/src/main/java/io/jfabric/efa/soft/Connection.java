package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.CallScratch;
import io.jfabric.os.OsException;
import io.jfabric.os.ScratchPages;
import io.jfabric.os.TcpSocket;
import io.jfabric.provider.Failure;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A socket to a peer. One that this side has dialled holds its frames until it is connected and can greet. */
final class Connection extends LinkedQueue.Node {
    private static final int IN_BYTES = 128 << 10;
    private static final int OUT_BYTES = 64 << 10;

    final SoftDevice device;
    final SoftPath path;
    final TcpSocket socket;
    final CallScratch scratch;
    final FrameReader reader;
    final FrameWriter writer;

    /** The requests that wait for their ACKs. */
    final Queue<Request> awaited = new LinkedQueue<>();

    /** Whether the device's flush visits this connection. */
    boolean listed;

    /** Its place among the connections that the device reads. */
    int place;

    /** Whether an ACK has come, which shows that the peer knows this connection. */
    boolean admitted;

    /** Whether the device no longer reads it. */
    boolean retired;

    /** Set by the acceptor, which then shuts the socket down. */
    volatile boolean silent;

    private final boolean accepted;
    private final ScratchPages buffers;
    private final long openedAt = System.nanoTime();
    private boolean connected;
    private boolean greeted;
    private int challengeLength;
    private @Nullable Failure failure;

    Connection(SoftDevice device, SoftPath path, TcpSocket socket, boolean accepted) {
        this.device = device;
        this.path = path;
        this.socket = socket;
        scratch = device.scratch;
        this.accepted = accepted;
        connected = accepted;
        greeted = accepted;
        buffers = new ScratchPages(IN_BYTES + OUT_BYTES);
        reader = new FrameReader(this, buffers.segment().asSlice(0, IN_BYTES));
        writer = new FrameWriter(this, buffers.segment().asSlice(IN_BYTES));
    }

    boolean isReady() {
        return greeted;
    }

    boolean hasEnded() {
        return failure != null;
    }

    Failure failure() {
        return requireNonNull(failure);
    }

    /** Sends what it can, and tells whether nothing is left to do. */
    boolean flush(boolean more) {
        if (!greeted && !hasEnded()) {
            dial();
        }
        if (greeted && !hasEnded()) {
            writer.flush(more);
        }
        return hasEnded() || (greeted && writer.isDone());
    }

    private void dial() {
        Identity peer = Identity.fromBytes(path.address().identity());
        try {
            connected = connected || socket.connect(SoftAddresses.socketOf(peer));
        } catch (OsException e) {
            end(new Failure(
                    Errno.ECONNREFUSED,
                    "cannot reach " + path.address() + " (" + e.getMessage()
                            + "): it has closed or not yet opened, or listens on loopback only; see FI_EFA_IFACE"));
            return;
        }
        int wanted = SoftAddresses.isNamed(peer) ? Greeting.CHALLENGE_BYTES : 0;
        if (!connected && System.nanoTime() - openedAt > device.patience.toNanos()) {
            silent = true;
            end(null);
        } else if (connected && challengeLength < wanted) {
            long count = socket.receive(buffers.segment(), challengeLength, wanted - challengeLength);
            challengeLength += (int) Math.max(count, 0);
            if (count == 0) {
                end(null);
            }
        }
        if (connected && challengeLength == wanted && !hasEnded()) {
            greeted = true;
            writer.prepend(device.greeting.write(
                    path.address(), buffers.segment().asSlice(0, wanted).toArray(JAVA_BYTE)));
        }
    }

    /**
     * Takes word that the peer sends its packets this way. If that is our own connection, it has left any of its own.
     */
    void carriesPackets() {
        path.peerHasSent = true;
        if (!accepted && path.connections.size() == 2 && !path.moving && !retired) {
            device.retire(path.connections.getLast());
        }
    }

    void answer(int status) {
        writer.addAck(status);
        device.list(this);
    }

    void answer(Registration source, long offset, int length) {
        writer.addData(source, offset, length);
        device.list(this);
    }

    /**
     * Marks this connection as ended, for a reason or else for that of its socket. The device acts on it when it polls.
     */
    void end(@Nullable Failure reason) {
        if (failure == null) {
            failure = reason == null ? reasonOfSocket() : reason;
            device.ended.add(this);
        }
    }

    private Failure reasonOfSocket() {
        if (silent) {
            return new Failure(
                    Errno.ECONNRESET,
                    "the host of " + path.address() + " has not answered for " + device.patience.toSeconds() + " s");
        }
        return path.heard
                ? new Failure(
                        Errno.ECONNRESET,
                        path.address() + " has closed its endpoint or died, or the connection has broken")
                : new Failure(
                        Errno.ECONNREFUSED,
                        path.address()
                                + " hung up unheard: it has closed, or its secret or FI_EFA_AUTH_KEY is another");
    }

    /** Closes the socket, and hands over the requests that have not been finished. */
    void close(List<Request> unfinished) {
        failure = failure == null ? reasonOfSocket() : failure;
        unfinished.addAll(awaited);
        writer.drainTo(unfinished);
        socket.close();
        buffers.close();
    }
}
