package io.jfabric.net.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.os.ByteSocket;
import io.jfabric.os.CallScratch;
import io.jfabric.os.OsException;
import io.jfabric.os.Pieces;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * A TCP socket, as unforgiving as Linux's. Reads and writes may be partial. Closing with bytes unread, or getting any
 * afterwards, resets the connection. A reset drops what has not been acknowledged, and leaves what has been received.
 */
final class SimulatedSocket implements ByteSocket.Inet {
    private static final int SEND_BUFFER = 256 << 10;

    final SimulatedProcess owner;
    SimulatedSocket other;
    private final SimulatedWorld world;
    private final Queue<SimulatedSocket> backlog = new ArrayDeque<>();
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private final Queue<ByteBuffer> unread = new ArrayDeque<>();
    private InetSocketAddress local;
    private InetSocketAddress remote;
    private int unacknowledged;
    private int unreadBytes;
    private int receiveBuffer = 16 << 10;
    private boolean connecting;
    private boolean connected;
    private boolean refused;
    private boolean inFlight;
    private boolean atEnd;
    private boolean broken;
    private boolean hasError;
    private boolean closed;

    SimulatedSocket(SimulatedProcess owner) {
        this.owner = owner;
        world = owner.world;
        world.open.add(this);
    }

    boolean isReady() {
        return !closed && (atEnd || unreadBytes > 0 || !backlog.isEmpty());
    }

    @Override
    public int listen(InetSocketAddress local) {
        int port = local.getPort() == 0 ? world.newPort() : local.getPort();
        assertThat(world.listeners.put(new InetSocketAddress(local.getAddress(), port), this))
                .isNull();
        return port;
    }

    @Override
    public ByteSocket accept() {
        if (closed) {
            return null;
        }
        owner.checkDescriptors("accept");
        return backlog.poll();
    }

    @Override
    public boolean connect(InetSocketAddress remote) {
        if (refused || closed) {
            throw new OsException("connect", OsException.ECONNREFUSED);
        }
        if (!connecting) {
            connecting = true;
            local = new InetSocketAddress(owner.host, world.newPort());
            this.remote = remote;
            world.cross(() -> {
                boolean listens = world.listeners.containsKey(remote);
                world.cross(() -> finishHandshake(remote, listens));
            });
        }
        return connected;
    }

    /** The listener learns of the connection only from the third segment, and may have gone by then. */
    private void finishHandshake(InetSocketAddress remote, boolean listens) {
        refused = !listens;
        connected = listens && !closed;
        if (!connected) {
            return;
        }
        inFlight = true;
        world.cross(() -> {
            SimulatedSocket listener = world.listeners.get(remote);
            if (listener == null) {
                world.cross(this::reset);
                return;
            }
            other = new SimulatedSocket(listener.owner);
            other.other = this;
            other.local = remote;
            other.remote = local;
            other.connected = true;
            listener.backlog.add(other);
            listener.owner.notifyOf(listener);
            inFlight = false;
            transmit();
        });
    }

    @Override
    public void tune(int probeSeconds) {}

    @Override
    public void acknowledgeAtOnce() {}

    @Override
    public void growReceiveBuffer(int byteCount) {
        receiveBuffer = Math.max(receiveBuffer, Math.min(byteCount, world.largestBuffer));
        if (other != null) {
            other.transmit();
        }
    }

    private long some(long count) {
        return count > 1 && world.random.nextInt(8) == 0 ? world.random.nextLong(1, count) : count;
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        if (broken) {
            throw new OsException("getpeername", 107);
        }
        return remote;
    }

    @Override
    public long receive(CallScratch scratch, MemorySegment target, long offset, long count) {
        if (closed || unreadBytes == 0) {
            boolean ends = !closed && atEnd && !hasError;
            hasError = false; // a reset is first an error, and only then the end
            return ends ? 0 : TcpSocket.NOT_NOW;
        }
        long total = some(Math.min(count, unreadBytes));
        ByteBuffer into = target.asSlice(offset, total).asByteBuffer();
        move(unread, into);
        unreadBytes -= (int) total;
        other.transmit();
        return total;
    }

    private static void move(Queue<ByteBuffer> pieces, ByteBuffer into) {
        while (into.hasRemaining()) {
            ByteBuffer piece = pieces.element();
            int length = Math.min(piece.remaining(), into.remaining());
            into.put(piece.slice(piece.position(), length));
            if (!piece.position(piece.position() + length).hasRemaining()) {
                pieces.remove();
            }
        }
    }

    @Override
    public long send(MemorySegment source, long offset, long count) {
        if (broken || closed) {
            return TcpSocket.NOT_NOW; // which stands for any error
        }
        assertThat(connected).isTrue();
        // Linux takes a short write whole while the buffer is nearly empty.
        long total = unacknowledged + count <= 1024 ? count : some(Math.min(count, SEND_BUFFER - unacknowledged));
        if (total == 0) {
            return TcpSocket.NOT_NOW;
        }
        unsent.add(ByteBuffer.wrap(source.asSlice(offset, total).toArray(JAVA_BYTE)));
        unacknowledged += (int) total;
        transmit();
        return total;
    }

    @Override
    public long send(CallScratch scratch, Pieces pieces) {
        long sent = 0;
        for (int i = 0; i < pieces.size(); i++) {
            long count = send(pieces.segment(i), pieces.offset(i), pieces.count(i));
            if (count < pieces.count(i)) {
                return sent == 0 ? count : sent + Math.max(0, count);
            }
            sent += count;
        }
        return sent;
    }

    /** Sends the next segment, or the end of the stream, unless one is under way or the window is full. */
    private void transmit() {
        if (inFlight || broken || other == null || (unacknowledged == 0 && (!closed || other.atEnd))) {
            return;
        }
        int window = other.closed || other.broken ? world.segment : other.receiveBuffer - other.unreadBytes;
        int length = (int) some(Math.min(Math.min(unacknowledged, window), world.segment));
        if (length == 0 && unacknowledged > 0) {
            return;
        }
        ByteBuffer segment = ByteBuffer.allocate(length);
        move(unsent, segment);
        inFlight = true;
        world.cross(() -> deliver(segment.flip()));
    }

    private void deliver(ByteBuffer segment) {
        int length = segment.remaining();
        if (broken) {
            return;
        }
        if (other.broken || (other.closed && length > 0)) {
            other.reset();
            world.cross(this::reset);
            return;
        }
        other.atEnd |= length == 0;
        if (length > 0) {
            other.unread.add(segment);
            other.unreadBytes += length;
        }
        other.owner.notifyOf(other);
        world.cross(() -> {
            unacknowledged -= length;
            inFlight = false;
            transmit();
        });
    }

    void reset() {
        hasError = !broken;
        broken = true;
        atEnd = true;
        owner.notifyOf(this);
    }

    @Override
    public boolean hasHungUp(CallScratch scratch) {
        return atEnd;
    }

    @Override
    public int unacknowledged() {
        return closed ? 0 : unacknowledged;
    }

    @Override
    public boolean isSilentFor(Duration time) {
        return connected && world.downTime() >= time.toNanos();
    }

    /** The kernel gives up on an outage sooner or later, and the peer hears of that when it is over. */
    @Override
    public void shutDown() {
        reset();
        if (other != null) {
            world.cross(other::reset);
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        world.open.remove(this);
        world.listeners.values().remove(this);
        backlog.forEach(SimulatedSocket::shutDown);
        backlog.forEach(SimulatedSocket::close);
        if (unreadBytes > 0) {
            shutDown();
        } else {
            transmit();
        }
    }
}
