package io.jfabric.transport;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.CallScratch;
import io.jfabric.os.Pieces;
import io.jfabric.os.TcpSocket;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A transport's channel, as a socket. It is used under its network's monitor. */
final class ChannelSocket extends LinkedQueue.Node implements ByteSocket {
    static final long NO_KEY = -1;

    /** Whether a read may find something, since none has found nothing after the last event. */
    volatile boolean mayRead = true;

    // Its place among the ReadySockets, under their monitor.
    long key = NO_KEY;

    /** What the domain's thread runs when it may be read. */
    @Nullable
    Runnable reader;

    private final ChannelNetwork network;
    private final View in = new View();
    private final View out = new View();

    /** Those of the pieces, which are the connection's buffer and the endpoint's few chunks of packets. */
    private final IdentityHashMap<MemorySegment, ByteBuffer> views = new IdentityHashMap<>();

    /** The byte that a look for the end has found instead. */
    private final ByteBuffer lookAhead = ByteBuffer.allocate(1).flip();

    /** What the channel has not yet taken of the greeting. */
    private ByteBuffer unsent = ByteBuffer.allocate(0);

    @Nullable
    ByteChannel channel;

    private @Nullable String trouble;
    private boolean hasEnded;

    /** A buffer over the segment that has been used last, which is nearly always the same. */
    private static final class View {
        private MemorySegment segment = MemorySegment.NULL;
        private ByteBuffer buffer = ByteBuffer.allocate(0);

        @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"
        }) // equal segments may differ in length and in scope
        ByteBuffer of(MemorySegment wanted) {
            if (wanted != segment) {
                segment = wanted;
                buffer = wanted.asByteBuffer();
            }
            return buffer;
        }
    }

    ChannelSocket(ChannelNetwork network, @Nullable ByteChannel channel) {
        this.network = network;
        this.channel = channel;
    }

    private static ByteBuffer part(ByteBuffer buffer, long offset, long count) {
        return buffer.limit((int) (offset + count)).position((int) offset);
    }

    @Override
    public @Nullable ByteSocket accept() {
        synchronized (network) {
            return network.accept();
        }
    }

    @Override
    public Optional<String> trouble() {
        synchronized (network) {
            return Optional.ofNullable(trouble);
        }
    }

    @Override
    public long receive(CallScratch scratch, MemorySegment target, long offset, long count) {
        synchronized (network) {
            ByteBuffer room = part(in.of(target), offset, count);
            if (lookAhead.hasRemaining()) {
                room.put(lookAhead);
            }
            read(room);
            return room.position() > offset || hasEnded ? room.position() - offset : TcpSocket.NOT_NOW;
        }
    }

    private void read(ByteBuffer room) {
        mayRead = false;
        int count = -1;
        try {
            count = hasEnded ? -1 : requireNonNull(channel).read(room);
        } catch (IOException | RuntimeException e) {
            trouble = e.toString();
        }
        hasEnded = count < 0 || (count == 0 && trouble != null && room.hasRemaining());
        if (count != 0 || hasEnded || !room.hasRemaining()) {
            network.readySockets.add(this);
        }
    }

    @Override
    public boolean hasHungUp(CallScratch scratch) {
        synchronized (network) {
            if (!lookAhead.hasRemaining()) {
                read(lookAhead.clear());
                lookAhead.flip();
            }
            return hasEnded;
        }
    }

    @Override
    public void sendWhole(byte[] bytes) {
        synchronized (network) {
            unsent = ByteBuffer.allocate(unsent.remaining() + bytes.length)
                    .put(unsent)
                    .put(bytes)
                    .flip();
            if (!flush()) {
                network.attend(this);
            }
        }
    }

    /** Sends what is left of the greeting, and tells whether nothing more will be. */
    boolean flush() {
        return write(unsent) || trouble != null || hasEnded;
    }

    @Override
    public long send(MemorySegment source, long offset, long count) {
        synchronized (network) {
            ByteBuffer bytes = part(out.of(source), offset, count);
            boolean _ = flush() && write(bytes);
            return bytes.position() > offset ? bytes.position() - offset : TcpSocket.NOT_NOW;
        }
    }

    @Override
    public long send(CallScratch scratch, Pieces pieces) {
        synchronized (network) {
            long sent = 0;
            boolean takesMore = flush();
            for (int i = 0; i < pieces.size() && takesMore; i++) {
                ByteBuffer bytes = part(
                        views.computeIfAbsent(pieces.segment(i), MemorySegment::asByteBuffer),
                        pieces.offset(i),
                        pieces.count(i));
                takesMore = write(bytes);
                sent += bytes.position() - pieces.offset(i);
            }
            return sent > 0 ? sent : TcpSocket.NOT_NOW;
        }
    }

    /** Writes until the channel takes nothing, after which it reports; and tells whether it has taken all. */
    private boolean write(ByteBuffer bytes) {
        try {
            while (bytes.hasRemaining()
                    && trouble == null
                    && !hasEnded
                    && requireNonNull(channel).write(bytes) > 0) {}
        } catch (IOException | RuntimeException e) {
            trouble = e.toString();
            network.ready(requireNonNull(channel)); // reading finds the end, after what the peer has sent
        }
        return !bytes.hasRemaining();
    }

    @Override
    public void close() {
        synchronized (network) {
            hasEnded = true;
            if (channel != null) {
                network.close(channel);
            }
        }
    }
}
