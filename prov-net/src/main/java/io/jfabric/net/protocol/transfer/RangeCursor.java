package io.jfabric.net.protocol.transfer;

import io.jfabric.net.packet.RangeList;

/** A position in ranges of a peer's memory. */
public final class RangeCursor {
    public final RangeList ranges = new RangeList();
    private int index;
    private long within;

    /** Moves to a position before the end. */
    public RangeCursor seek(long position) {
        within = position;
        for (index = 0; within >= ranges.length(index); index++) {
            within -= ranges.length(index);
        }
        return this;
    }

    /** Returns the position's address. */
    public long address() {
        return ranges.address(index) + within;
    }

    /** Returns the key of its range. */
    public long key() {
        return ranges.key(index);
    }

    /** Returns the bytes from the position to the end of its range. */
    public long run() {
        return ranges.length(index) - within;
    }
}
