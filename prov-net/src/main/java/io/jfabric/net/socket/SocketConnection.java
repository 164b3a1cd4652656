package io.jfabric.net.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.core.Failures;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Registration;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import io.jfabric.os.ScratchPages;
import io.jfabric.os.noise.Handshake;
import io.jfabric.spi.Failure;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A socket to a peer. One that this side has dialled holds its frames until the peer has answered. */
final class SocketConnection extends LinkedQueue.Node {
    private static final int IN_BYTES = 128 << 10;
    private static final int OUT_BYTES = 64 << 10;

    /** Posts in a row, with no poll between them, from which on their frames are sent together. */
    private static final int BURST = 8;

    /** A longer pause between two posts ends a burst. */
    private static final long BURST_GAP_NANOS = 50_000;

    /** How long a look at the socket shows that the peer has not hung up. No endpoint restarts as fast. */
    private static final long LOOK_NANOS = 100_000;

    final SocketDevice device;
    final Session path;
    final FrameReader reader;
    final FrameWriter writer;

    /** The requests that wait for their ACKs. */
    final Queue<WorkRequest> awaited = new LinkedQueue<>();

    /** Whether the device's next read does. */
    boolean ready;

    /** Its place among the device's connections. */
    int place;

    /** Whether the peer's endpoint knows this connection. Until then, all requests are kept. */
    boolean admitted;

    /** Whether the device no longer reads it. */
    boolean retired;

    /** Set by the watchdog, which then shuts the socket down. */
    volatile boolean silent;

    /** There is none until the greeting is over. */
    volatile @Nullable Wire wire;

    private final ScratchPages buffers;
    private final @Nullable Dial dial;
    private @Nullable Failure failure;
    private int burst;
    private long lastPostAt;
    private long pollsAtLastPost;
    private long lookedAt;

    /** Makes the connection of a dial, or without one of a call that has been accepted; or throws an {@link OsException}. */
    SocketConnection(SocketDevice device, Session path, @Nullable Dial dial) {
        this.device = device;
        this.path = path;
        this.dial = dial;
        admitted = dial == null;
        buffers = new ScratchPages(IN_BYTES + OUT_BYTES + EncryptedWire.BUFFER_BYTES);
        reader = new FrameReader(this, buffers.segment().asSlice(0, IN_BYTES));
        writer = new FrameWriter(this, buffers.segment().asSlice(IN_BYTES, OUT_BYTES));
        lookedAt = device.dialler.network().nanoTime() - LOOK_NANOS;
    }

    /** Takes a socket whose greeting is over, or throws an {@link OsException}. Without keys, it is used in the clear. */
    void take(ByteSocket socket, Handshake.@Nullable Keys keys) {
        Wire opened = keys == null
                ? new Wire(socket, device.workspace)
                : new EncryptedWire(
                        socket, device.workspace, keys, buffers.segment().asSlice(IN_BYTES + OUT_BYTES));
        device.connections.startReading(this, socket);
        wire = opened;
    }

    boolean isDialled() {
        return dial != null;
    }

    boolean hasEnded() {
        return failure != null;
    }

    Failure failure() {
        return requireNonNull(failure);
    }

    /** Returns the wire, if there is one by now and the connection has not ended. */
    private @Nullable Wire liveWire() {
        if (wire == null && !hasEnded()) {
            switch (requireNonNull(dial).outcome()) {
                case Dial.Answered(ByteSocket socket, Handshake.Keys keys) -> takeOrEnd(socket, keys);
                case Dial.Failed failed -> end(failed.failure());
                case null -> {}
            }
        }
        return hasEnded() ? null : wire;
    }

    private void takeOrEnd(ByteSocket socket, Handshake.@Nullable Keys keys) {
        try {
            take(socket, keys);
        } catch (OsException e) {
            end(Failures.ofSystem("connect to " + path.address(), e));
        }
    }

    /** See {@link FrameReader#read}. */
    int read(Device.Listener listener) {
        Wire live = liveWire();
        return live == null ? 0 : reader.read(live, listener);
    }

    /** Tells whether there is something to read that the socket no longer shows. */
    boolean hasInput() {
        Wire open = wire;
        return open != null && open.hasInput() && !hasEnded() && !retired;
    }

    void notePost(long now, long polls) {
        burst = now - lastPostAt < BURST_GAP_NANOS && polls == pollsAtLastPost ? Math.min(burst, BURST) + 1 : 1;
        lastPostAt = now;
        pollsAtLastPost = polls;
    }

    /** Sends what it can. If more posts may follow, the frames of a burst wait for them. */
    void flush(boolean more, boolean byFlusher) {
        Wire live = liveWire();
        if (live != null && !(more && burst > BURST && writer.tryHoldBack())) {
            writer.flush(live, byFlusher);
        }
    }

    /** Tells whether the kernel has all that has been posted, or nothing can be sent any more. */
    boolean isFlushed() {
        Wire open = wire;
        return hasEnded() || (open != null && writer.isDone() && open.isFlushed());
    }

    /** Tells whether the flusher has work here. */
    boolean needsFlusher() {
        Wire open = wire;
        return !hasEnded() && (writer.hasRequests() || (open != null && !open.isFlushed()));
    }

    /** Tells whether this connection is over, even if the device has not read to its end yet. */
    boolean hasHungUp(long now) {
        Wire live = liveWire();
        if (live == null || now - lookedAt < LOOK_NANOS) {
            return hasEnded();
        }
        boolean hungUp = live.socket.hasHungUp(device.workspace.calls);
        lookedAt = hungUp ? lookedAt : now;
        return hungUp;
    }

    void takeWelcome(int peersSession) {
        admitted = true;
        if (path.peersSession != 0 && path.peersSession != peersSession) {
            end(SocketDevice.startedAfresh(path));
        }
        path.peersSession = peersSession;
    }

    /** Takes word that the peer sends its packets this way. If that is our own connection, it has left any of its own. */
    void carriesPackets() {
        if (dial != null && path.connections.size() == 2 && !path.moving && !retired) {
            device.connections.retire(path.connections.getLast());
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
        Wire open = wire;
        Promises promises = writer.promises;
        return !hasEnded()
                && (promises.givenCount() < promises.postedCount()
                        || (open != null && open.acknowledged() < promises.end()));
    }

    /** Tells whether closing now could lose anything. */
    boolean isSending() {
        Wire open = wire;
        return !writer.isDone() || (open != null && open.acknowledged() < open.position());
    }

    /** Tells whether the dial has failed. Any thread may ask. */
    boolean hasFailedToConnect() {
        return dial != null && dial.outcome() instanceof Dial.Failed;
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
        Wire open = wire;
        if (open != null && open.wasAltered()) {
            String message = "the bytes from " + path.address() + " have been altered on the way";
            device.warn("ended a connection: " + message);
            return new Failure(Errno.EPROTO, message);
        }
        if (silent) {
            return device.dialler.silenceOf(path.address());
        }
        Failure usual = path.peersSession == 0
                ? Frames.unheard(path.address())
                : new Failure(
                        Errno.ECONNRESET,
                        path.address() + " has closed its endpoint or died, or the connection has broken");
        return open == null ? usual : Frames.withTrouble(usual, open.socket);
    }

    /** Closes the socket, and hands over the requests that have not been finished, oldest first. */
    void close(List<WorkRequest> unfinished) {
        failure = failure == null ? reasonOfSocket() : failure;
        for (WorkRequest request; (request = awaited.poll()) != null; ) {
            unfinished.add(request);
        }
        writer.drainTo(unfinished);
        Wire open = wire;
        if (dial != null) {
            dial.close();
        } else if (open != null) {
            open.socket.close();
        }
        buffers.close();
    }
}
