package io.jfabric.efa.protocol;

import io.jfabric.efa.packet.RangeList;

/** A position in ranges of a peer's memory. */
final class RangeCursor {
    final RangeList ranges = new RangeList();
    private int index;
    private long within;

    /** Moves to a position before the end. */
    RangeCursor seek(long position) {
        within = position;
        for (index = 0; within >= ranges.length(index); index++) {
            within -= ranges.length(index);
        }
        return this;
    }

    long address() {
        return ranges.address(index) + within;
    }

    long key() {
        return ranges.key(index);
    }

    /** Returns the bytes from the position to the end of its range. */
    long run() {
        return ranges.length(index) - within;
    }
}
