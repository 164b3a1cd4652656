package io.jfabric.net.socket;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.os.MappedFiles;
import io.jfabric.os.Pieces;
import java.lang.foreign.MemorySegment;

/**
 * The bytes that are next for a wire. Short runs are copied to a buffer, and long packets are spliced in from where they are,
 * so that one system call takes many. It starts afresh once all has been sent.
 */
final class SendBuffer {
    /** Each takes two pieces, which leaves two for the buffer's end and for a body. */
    private static final int MAX_SPLICES = Pieces.MAX / 2 - 1;

    private final MemorySegment buffer;
    private long start;
    private long end;

    // The packets, each with the place in the buffer before which it goes.
    private final WorkRequest[] packets = new WorkRequest[MAX_SPLICES];
    private final long[] places = new long[MAX_SPLICES];
    private int splices;
    private int nextSplice;
    private long sentOfSplice;
    private long splicedBytes;

    SendBuffer(MemorySegment buffer) {
        this.buffer = buffer;
    }

    /** Returns the bytes that have not been sent. */
    long byteCount() {
        return end - start + splicedBytes;
    }

    /** Tells whether there is room for so many bytes, and for a splice. */
    boolean hasRoom(int byteCount) {
        return end + byteCount <= buffer.byteSize() && splices < MAX_SPLICES;
    }

    void put(long word) {
        buffer.set(JAVA_LONG_UNALIGNED, end, word);
        end += Long.BYTES;
    }

    /** Copies bytes. If that throws, nothing has been added. */
    void put(MemorySegment source, long offset, int length) {
        MemorySegment.copy(source, offset, buffer, end, length);
        MappedFiles.check(source);
        end += length;
    }

    /** Adds a packet, which must stay as it is until it has been sent. */
    void splice(WorkRequest packet) {
        packets[splices] = packet;
        places[splices++] = end;
        splicedBytes += packet.length;
    }

    /** Offers a wire all of this, and then a body that may be empty. It returns what {@link Wire#send} does. */
    long send(Wire wire, MemorySegment body, long offset, long count) {
        if (splicedBytes + count == 0) {
            return wire.send(buffer, start, end - start);
        }
        Pieces pieces = wire.workspace.pieces;
        pieces.clear();
        long at = start;
        for (int i = nextSplice; i < splices; at = places[i++]) {
            long skip = i == nextSplice ? sentOfSplice : 0;
            pieces.add(buffer, at, places[i] - at);
            pieces.add(requireNonNull(packets[i].local).segment(), packets[i].offset + skip, packets[i].length - skip);
        }
        pieces.add(buffer, at, end - at);
        pieces.add(body, offset, count);
        try {
            return wire.send(pieces);
        } finally {
            pieces.clear();
        }
    }

    /** Drops the first bytes, which have been sent. */
    void advance(long byteCount) {
        long left = byteCount;
        while (left > 0 && nextSplice < splices) {
            long before = Math.min(left, places[nextSplice] - start);
            long within = Math.min(left - before, packets[nextSplice].length - sentOfSplice);
            start += before;
            sentOfSplice += within;
            splicedBytes -= within;
            left -= before + within;
            if (sentOfSplice == packets[nextSplice].length) {
                sentOfSplice = 0;
                nextSplice++;
            }
        }
        start += left;
        if (byteCount() == 0) {
            start = 0;
            end = 0;
            splices = 0;
            nextSplice = 0;
        }
    }
}
