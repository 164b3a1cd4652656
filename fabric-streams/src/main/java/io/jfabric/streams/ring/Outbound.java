package io.jfabric.streams.ring;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The writer's end of a ring. One thread at a time may write, and the memory is not freed meanwhile. */
public final class Outbound {
    /** What arrives as a whole, as a segment does on loopback. The reader copies one piece while the writer copies the next. */
    private static final int PIECE = 64 << 10;

    /** A card takes two round trips before the first byte goes on TCP, which pays only for large pieces. */
    private static final int LEAST_FOR_CARD = 32 << 10;

    private static final long CARD_PATIENCE_NANOS = 200_000_000;

    /** With no more than this unread, TCP has room for another byte. */
    private static final int SMALL_BACKLOG = 16 << 10;

    private static final int WAKING_FACTOR = 3;

    private final Ring ring;
    private final @Nullable Mirror mirror;
    private final TcpFlow flow;
    private final long spinNanos;
    private final ByteBuffer[] firstByte = {ByteBuffer.allocate(1)};

    private int tail;
    private short marks;
    private long markedTcp = -1;

    /** The reader's, when it was last looked at. */
    private long cursor;

    private long stalledAt = -1;
    private long lastWrite = System.nanoTime();
    private boolean hasWoken;

    /** Takes a ring that is shared with the reader, or else the local copy of one. */
    public Outbound(MemorySegment memory, @Nullable Mirror mirror, TcpFlow flow, long spinNanos) {
        ring = new Ring(memory);
        this.mirror = mirror;
        this.flow = flow;
        this.spinNanos = spinNanos;
    }

    /** Writes some of the bytes that are left in some buffers. It returns 0 only if TCP has no room either. */
    public long write(TcpIo tcp, ByteBuffer[] sources, int offset, int length, long left) throws IOException {
        long now = System.nanoTime();
        boolean isQuiet = now - lastWrite > Math.max(Patience.QUIET_NANOS, spinNanos);
        lastWrite = now;
        hasWoken = true;
        if (hasEnded() || (mirror != null && left < LEAST_FOR_CARD) || !isOpenToWriter()) {
            return writeTcp(tcp, sources, offset, length, left);
        }
        int piece = (int) Math.min(left, mirror == null ? PIECE : Ring.CAPACITY / 2);
        if (hasRoom(piece) || awaitRoom(piece, now)) {
            for (long state; ((state = ring.load(Ring.STATE)) & Ring.ENDED) == 0; ) {
                boolean wakes = isQuiet || mirror != null || (state & Ring.ASLEEP) != 0;
                if (wakes && (piece == 1 || !hasSmallBacklog())) {
                    break;
                }
                int skipped = wakes ? 1 : 0;
                long published = stage(sources, offset, piece, skipped);
                if (mirror != null && !carry(mirror, piece - skipped)) {
                    break;
                }
                if (ring.replaceState(state, published)) {
                    if (wakes && !wake(tcp)) {
                        break;
                    }
                    commit(sources, offset, piece, published);
                    hasWoken = wakes;
                    return piece;
                }
            }
        }
        return writeTcp(tcp, sources, offset, length, piece);
    }

    private boolean isOpenToWriter() {
        if ((cursor & Ring.OPEN) == 0) {
            lookAtReader();
        }
        return (cursor & Ring.OPEN) != 0;
    }

    private void lookAtReader() {
        if (mirror != null && !hasEnded()) {
            if (!mirror.hasMadeContact(CARD_PATIENCE_NANOS)) {
                return;
            }
            mirror.pull(Ring.CURSOR, Ring.READERS_SIZE);
            if (!mirror.finish(CARD_PATIENCE_NANOS)) {
                end();
                return;
            }
        }
        cursor = ring.load(Ring.CURSOR);
    }

    private boolean hasRoom(int piece) {
        return Integer.compareUnsigned(tail - Ring.position(cursor), Ring.CAPACITY - piece) <= 0
                && (short) (marks - Ring.marks(cursor)) < Ring.MAX_MARKS;
    }

    /** Polls for a moment, unless the reader has taken nothing since that last failed. */
    private boolean awaitRoom(int piece, long start) {
        for (long waited = 0; ; waited = System.nanoTime() - start) {
            lookAtReader();
            long progress = cursor + ring.load(Ring.TAKEN);
            if (hasRoom(piece)) {
                return true;
            }
            if (progress == stalledAt || waited >= spinNanos || !Patience.pause(waited)) {
                stalledAt = progress;
                return false;
            }
        }
    }

    private boolean hasSmallBacklog() {
        if (flow.count() - ring.load(Ring.TAKEN) > SMALL_BACKLOG) {
            lookAtReader();
        }
        return flow.count() - ring.load(Ring.TAKEN) <= SMALL_BACKLOG;
    }

    /** Copies a piece behind the tail, except for a first byte that goes on TCP, and returns the state that would publish it. */
    private long stage(ByteBuffer[] sources, int offset, int piece, int skipped) {
        int end = tail;
        for (int i = offset, done = 0; done < piece; i++) {
            ByteBuffer source = sources[i];
            int count = Math.min(source.remaining(), piece - done);
            int skip = done == 0 ? Math.min(skipped, count) : 0;
            if (skip > 0) {
                firstByte[0].clear().put(0, source.get(source.position()));
            }
            ring.put(end, source, source.position() + skip, count - skip);
            end += count - skip;
            done += count;
        }
        long tcpBefore = flow.count() + skipped;
        if (tcpBefore == markedTcp) {
            return Ring.pack(end, marks);
        }
        ring.setMark(marks, tail, tcpBefore);
        return Ring.pack(end, (short) (marks + 1));
    }

    private boolean carry(Mirror card, int count) {
        int first = Math.min(count, Ring.CAPACITY - Ring.offsetOf(tail));
        card.push(Ring.BYTES + Ring.offsetOf(tail), first);
        card.push(Ring.BYTES, count - first);
        card.push(Ring.slotOf(marks), Ring.MARK_SIZE);
        if (!card.finish(CARD_PATIENCE_NANOS)) {
            end();
        }
        return !hasEnded();
    }

    /** Sends the byte that a published piece comes behind. If TCP does not take it, the piece is withdrawn, which ends the ring. */
    private boolean wake(TcpIo tcp) throws IOException {
        boolean isSent = false;
        try {
            publishByCard();
            announce(1);
            isSent = flow.add(tcp.write(firstByte, 0, 1)) == 1;
            return isSent;
        } finally {
            if (!isSent) {
                ring.store(Ring.STATE, Ring.pack(tail, marks) | Ring.ENDED);
                publishByCard();
            }
        }
    }

    /** If this fails, nobody knows whether the reader has the piece, so no later byte may follow. */
    private void publishByCard() throws IOException {
        if (mirror != null) {
            mirror.push(Ring.STATE, Long.BYTES);
            if (!mirror.finish(Long.MAX_VALUE)) {
                throw new BrokenRing();
            }
        }
    }

    private void commit(ByteBuffer[] sources, int offset, int piece, long published) {
        tail = Ring.position(published);
        marks = Ring.marks(published);
        markedTcp = flow.count();
        for (int i = offset, left = piece; left > 0 && i < sources.length; i++) {
            int count = Math.min(sources[i].remaining(), left);
            sources[i].position(sources[i].position() + count);
            left -= count;
        }
    }

    private long writeTcp(TcpIo tcp, ByteBuffer[] sources, int offset, int length, long most) throws IOException {
        long state = ring.load(Ring.STATE);
        boolean wakes = (state & Ring.ASLEEP) != 0 && ring.replaceState(state, state & ~Ring.ASLEEP);
        announce(most);
        long count = flow.transfer(tcp, false, sources, offset, length, most);
        if (wakes && count == 0) {
            ring.raise(Ring.ASLEEP);
        }
        announce(0);
        return count;
    }

    /** Tells a reader that polls the ring to look at TCP, for the bytes that are there and so many more. */
    public void announce(long more) {
        ring.store(Ring.SENT, flow.count() + more);
    }

    /** Puts all later bytes on TCP. Any thread may call this. */
    public void end() {
        ring.raise(Ring.ENDED);
    }

    /** Does the same as the writer, and tells the reader on a card too. */
    public void retire() {
        end();
        if (mirror != null) {
            mirror.push(Ring.STATE, Long.BYTES);
            boolean _ = mirror.finish(CARD_PATIENCE_NANOS); // or else the reader keeps its ring until it closes
        }
    }

    /** Tells whether the ring takes no more bytes. */
    public boolean hasEnded() {
        return (ring.load(Ring.STATE) & Ring.ENDED) != 0;
    }

    /** Tells whether the reader is known to have opened the ring. */
    public boolean isOpen() {
        return (ring.load(Ring.CURSOR) & Ring.OPEN) != 0;
    }

    /** Tells whether a reader that shares the ring has bytes left in it. */
    public boolean hasUnread() {
        return mirror == null && ring.hasUnread();
    }

    /** Tells whether a reader that has died had bytes in the ring that it could have read. */
    public boolean wasLeftUnread() {
        return mirror == null && ring.ready(ring.load(Ring.TAKEN)) != 0;
    }

    /** Returns the {@link System#nanoTime} of the last write. */
    public long lastWrite() {
        return lastWrite;
    }

    /** Returns the time for which to poll for an answer. A sleeper's takes longer, and to miss it would keep both sides sleeping in turn. */
    public long pollNanos() {
        return hasWoken ? WAKING_FACTOR * spinNanos : spinNanos;
    }

    /** Says that the connection can take no more bytes, on either path. */
    public static final class BrokenRing extends SocketException {
        private static final long serialVersionUID = 1;

        BrokenRing() {
            super("Connection reset: the card has lost the peer");
        }
    }
}
