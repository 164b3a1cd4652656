package io.jfabric.os;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Ranges of native segments that one send takes in order. Only the last may be a mapped file, or be closed meanwhile. Reused. */
public final class Pieces {
    /** The most that there may be. */
    public static final int MAX = 34;

    private final MemorySegment[] segments = new MemorySegment[MAX];
    private final long[] offsets = new long[MAX];
    private final long[] counts = new long[MAX];
    private int size;
    private long byteCount;

    /** Forgets the ranges, and lets go of the last one's memory. */
    public void clear() {
        if (size > 0) {
            segments[size - 1] = MemorySegment.NULL;
        }
        size = 0;
        byteCount = 0;
    }

    /** Appends a range, unless it is empty. */
    public void add(MemorySegment segment, long offset, long count) {
        Objects.checkFromIndexSize(offset, count, segment.byteSize());
        if (count > 0) {
            segments[size] = segment;
            offsets[size] = offset;
            counts[size++] = count;
            byteCount += count;
        }
    }

    public int size() {
        return size;
    }

    public long byteCount() {
        return byteCount;
    }

    public MemorySegment segment(int index) {
        return segments[index];
    }

    public long offset(int index) {
        return offsets[index];
    }

    public long count(int index) {
        return counts[index];
    }
}
