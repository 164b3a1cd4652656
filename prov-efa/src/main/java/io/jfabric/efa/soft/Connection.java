package io.jfabric.efa.soft;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.ScratchPages;
import io.jfabric.provider.Failure;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A socket to a peer. One that this side has dialled holds its frames until it has greeted. */
final class Connection extends LinkedQueue.Node {
    static final int BUFFER_BYTES = 192 << 10;
    private static final int IN_BYTES = 128 << 10;

    final SoftDevice device;
    final SoftPath path;
    final Network.Socket socket;
    final ScratchPages buffers;
    final FrameReader reader;
    final FrameWriter writer;

    /** The requests that wait for their ACKs. */
    final Queue<Request> awaited = new LinkedQueue<>();

    /** Whether the device's flush visits this connection. */
    boolean listed;

    /** Its place among the connections that the device reads. */
    int place;

    /** Whether the peer's endpoint knows this connection. Until then, all requests are kept. */
    boolean admitted;

    /** Whether the listener has taken nothing, and has asked for another call. */
    boolean mustRedial;

    /** Whether the device no longer reads it. */
    boolean retired;

    /** Set by the watchdog, which then shuts the socket down. */
    volatile boolean silent;

    private final @Nullable Dial dial;
    private boolean greeted;
    private @Nullable Failure failure;

    /** Makes the connection of a dial, or without one of a call that has been accepted. */
    Connection(SoftDevice device, SoftPath path, Network.Socket socket, @Nullable Dial dial, ScratchPages buffers) {
        this.device = device;
        this.path = path;
        this.socket = socket;
        this.dial = dial;
        this.buffers = buffers;
        greeted = dial == null;
        admitted = dial == null;
        reader = new FrameReader(this, buffers.segment().asSlice(0, IN_BYTES));
        writer = new FrameWriter(this, buffers.segment().asSlice(IN_BYTES));
    }

    boolean isDialled() {
        return dial != null;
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
        if (!greeted && !hasEnded() && requireNonNull(dial).step()) {
            Failure outcome = dial.failure();
            greeted = outcome == null;
            if (!greeted) {
                end(outcome);
            }
        }
        if (greeted && !hasEnded()) {
            writer.flush(more);
        }
        return hasEnded() || (greeted && writer.isDone());
    }

    void takeWelcome(int peersSession) {
        admitted = true;
        if (path.peersSession != 0 && path.peersSession != peersSession) {
            end(SoftDevice.startedAfresh(path));
        }
        path.peersSession = peersSession;
    }

    void takeRejection(int reason) {
        mustRedial = reason == Frames.TRY_AGAIN;
        end(Frames.rejection(path.address(), reason));
    }

    /** Takes word that the peer sends its packets this way. If that is our own connection, it has left any of its own. */
    void carriesPackets() {
        if (dial != null && path.connections.size() == 2 && !path.moving && !retired) {
            device.retire(path.connections.getLast());
        }
    }

    void answer(int status) {
        writer.addControl(Frames.ACK, status, 0);
        device.list(this);
    }

    void answer(Registration source, long offset, int length) {
        writer.addData(source, offset, length);
        device.list(this);
    }

    /** Tells whether closing now could lose a promised packet: the other host has not acknowledged it. */
    boolean owesDelivery() {
        return !hasEnded()
                && (writer.hasQueuedPromises()
                        || (writer.hasUntakenWrittenPromises() && (!writer.isDone() || socket.hasUnacknowledged())));
    }

    /** Marks this connection as ended, for a reason or else for that of its socket. The device acts on it when it polls. */
    void end(@Nullable Failure reason) {
        if (failure == null) {
            Failure cause = reason == null ? reasonOfSocket() : reason;
            device.ended.add(this);
            failure = cause;
        }
    }

    private Failure reasonOfSocket() {
        if (silent) {
            return device.dialler.silenceOf(path.address());
        }
        return path.peersSession == 0
                ? Frames.unheard(path.address())
                : new Failure(
                        Errno.ECONNRESET,
                        path.address() + " has closed its endpoint or died, or the connection has broken");
    }

    /** Closes the socket, and hands over the requests that have not been finished, oldest first. */
    void close(List<Request> unfinished) {
        failure = failure == null ? reasonOfSocket() : failure;
        for (Request request; (request = awaited.poll()) != null; ) {
            unfinished.add(request);
        }
        writer.drainTo(unfinished);
        if (dial == null) {
            socket.close();
        } else {
            dial.close();
        }
        buffers.close();
    }
}
