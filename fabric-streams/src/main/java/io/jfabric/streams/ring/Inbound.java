package io.jfabric.streams.ring;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketException;
import java.nio.ByteBuffer;

/**
 * The reader's end of a ring. It never reads from TCP past a place where bytes of the ring belong, or could come to
 * belong while it reads. One thread at a time may read, and any may call the rest. Every call throws an
 * {@link IllegalStateException} once the memory has been freed.
 */
public final class Inbound {
    private final Ring ring;
    private final boolean isShared;
    private final TcpFlow flow;

    /** The reader's own copy, since the peer could change the ring's. */
    private long cursor;

    private long lastData = System.nanoTime();

    /** Takes a ring, which is either shared with the writer or written by a card. */
    public Inbound(MemorySegment memory, boolean isShared, TcpFlow flow) {
        ring = new Ring(memory);
        this.isShared = isShared;
        this.flow = flow;

        raise(Ring.ASLEEP);
    }

    /** Lets the writer use the ring. The caller is the reader, and makes all later reads through this object. */
    public void open() {
        if (cursor == 0) {
            raise(Ring.ASLEEP); // since a selector may be
            cursor = Ring.OPEN;
            ring.store(Ring.TAKEN, flow.count());
            ring.store(Ring.CURSOR, cursor);
        }
    }

    /** A card would overwrite the flag. Its writer behaves as if the reader were always asleep. */
    private void raise(long flag) {
        if (isShared) {
            ring.raise(flag);
        }
    }

    /** Reads as TCP would, into buffers that have room. */
    public long read(TcpIo tcp, ByteBuffer[] targets, int offset, int length, long spinNanos) throws IOException {
        long count = drain(tcp, targets, offset, length);
        if (count == 0 && isWatched()) {
            long start = System.nanoTime();
            if (tcp.isBlocking()) {
                for (long waited = 0;
                        count == 0 && waited < spinNanos && isWatched() && Patience.pause(waited);
                        waited = System.nanoTime() - start) {
                    count = drain(tcp, targets, offset, length);
                }
            } else if (start - lastData < Patience.QUIET_NANOS) {
                return 0;
            }
        }
        while (count == 0) {
            long most = sleep();
            if (most > 0 && (count = readTcp(tcp, targets, offset, length, most)) <= 0) {
                return count;
            }
            count += drain(tcp, targets, offset, length);
        }
        lastData = System.nanoTime();
        return count;
    }

    /** Tells whether the next bytes may come through the ring alone. */
    private boolean isWatched() {
        return isShared && (ring.load(Ring.STATE) & (Ring.ASLEEP | Ring.ENDED)) == 0;
    }

    /** Takes all that has come, without waiting. */
    private long drain(TcpIo tcp, ByteBuffer[] targets, int offset, int length) throws IOException {
        long count = 0;
        for (int i = offset; i < offset + length; ) {
            count += take(targets[i]);
            if (!targets[i].hasRemaining()) {
                i++;
                continue;
            }
            try {
                // Whatever the ring has before these bytes was published before them, so the later look finds it.
                int arrived = expectsTcp() ? tcp.available() : 0;
                long most = arrived == 0 ? 0 : Math.min(arrived, tcpBound(ring.load(Ring.STATE), Long.MAX_VALUE));
                long got = most == 0 ? 0 : readTcp(tcp, targets, i, 1, most);
                if (arrived == 0 || (most > 0 && got <= 0)) {
                    break;
                }
                count += got;
            } catch (IOException comesAgainInTheNextRead) {
                break;
            }
        }
        return count;
    }

    private int take(ByteBuffer target) throws IOException {
        long state = ring.load(Ring.STATE);
        short unmet = ring.firstUnmet(state, cursor, flow.count());
        int ready = ring.bytesBefore(unmet, state, cursor);
        if (ready < 0 || ready > Ring.CAPACITY) {
            throw new SocketException("Connection reset: the peer has damaged the stream's memory");
        }
        int count = Math.min(ready, target.remaining());
        if (count > 0) {
            ring.get(Ring.position(cursor), target, count);
            cursor = Ring.pack(Ring.position(cursor) + count, unmet) | Ring.OPEN;
            ring.store(Ring.CURSOR, cursor);
        }
        return count;
    }

    private long readTcp(TcpIo tcp, ByteBuffer[] targets, int offset, int length, long most) throws IOException {
        long count = flow.transfer(tcp, true, targets, offset, length, most);
        ring.store(Ring.TAKEN, flow.count());
        return count;
    }

    /** Returns how many bytes on TCP come next in the stream, or a given number if the ring is empty and has no say. */
    private long tcpBound(long state, long ifEmpty) {
        long at = ring.load(Ring.CURSOR);
        short unmet = ring.firstUnmet(state, at, flow.count());
        if (ring.bytesBefore(unmet, state, at) != 0) {
            return 0;
        }
        return unmet == Ring.marks(state) ? ifEmpty : Math.max(1, ring.tcpBefore(unmet) - flow.count());
    }

    /**
     * Sees to it that the stream's next byte comes on TCP, and returns how many may be read there. It returns 0 if the
     * ring has the next byte already.
     */
    public long sleep() {
        while (true) {
            long state = ring.load(Ring.STATE);
            long most = tcpBound(state, (state & Ring.ENDED) == 0 ? 1 : Long.MAX_VALUE);
            if (most == 0 || !isShared || (state & Ring.ASLEEP) != 0 || ring.replaceState(state, state | Ring.ASLEEP)) {
                return most;
            }
        }
    }

    /** Tells whether bytes may be on their way on TCP. */
    public boolean expectsTcp() {
        return !isWatched() || ring.load(Ring.SENT) != flow.count();
    }

    /** Tells whether a writer in shared memory has said that it puts bytes on TCP. */
    public boolean isAnnounced() {
        return isShared && ring.load(Ring.SENT) > flow.count();
    }

    /** Returns the ring's bytes that can be read, together with so many that wait on TCP. */
    public int ready(int onTcp) {
        return Math.clamp(ring.ready(flow.count() + onTcp), 0, Ring.CAPACITY);
    }

    /** Tells whether the ring has bytes that have not been read. */
    public boolean hasUnread() {
        return ring.hasUnread();
    }

    /** Tells whether the writer has ever used the ring. */
    public boolean hasBeenUsed() {
        return Ring.position(ring.load(Ring.STATE)) != 0;
    }

    /** Has the writer put all later bytes on TCP. On a card, only the writer can decide that. */
    public void end() {
        raise(Ring.ENDED);
    }

    /** Does the same in one step with finding the ring empty, and tells whether it was. */
    public boolean endIfEmpty() {
        long state = ring.load(Ring.STATE);
        return !ring.hasUnread() && (!isShared || ring.replaceState(state, state | Ring.ENDED));
    }

    /** Tells whether the ring takes no more bytes. */
    public boolean hasEnded() {
        return (ring.load(Ring.STATE) & Ring.ENDED) != 0;
    }

    /** Returns the {@link System#nanoTime} of the last bytes. */
    public long lastData() {
        return lastData;
    }
}
