package io.jfabric;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A read-only view of one of a {@link Transfer}'s lists of byte ranges ({@code struct iovec} or {@code fi_rma_iov}).
 * Providers read a transfer through it.
 *
 * @param <T> what contains each range: {@link Memory} or {@link RemoteRegion}
 */
public final class Ranges<T> {
    private final List<T> wholes = new ArrayList<>(2);
    private long[] figures = new long[4];
    private long totalBytes;

    Ranges() {}

    void add(T whole, long wholeSize, long byteOffset, long byteCount) {
        Objects.checkFromIndexSize(byteOffset, byteCount, wholeSize);
        totalBytes = Math.addExact(totalBytes, byteCount);
        int at = 2 * wholes.size();
        if (at == figures.length) {
            figures = Arrays.copyOf(figures, 2 * at);
        }
        figures[at] = byteOffset;
        figures[at + 1] = byteCount;
        wholes.add(whole);
    }

    void clear() {
        wholes.clear();
        totalBytes = 0;
    }

    /** Returns the number of ranges. */
    public int size() {
        return wholes.size();
    }

    /** Returns the memory or remote region that contains one range. */
    public T get(int index) {
        return wholes.get(index);
    }

    /** Returns the offset at which one range starts in its memory or remote region. */
    public long byteOffset(int index) {
        return figures[2 * Objects.checkIndex(index, size())];
    }

    /** Returns the length of one range. */
    public long byteCount(int index) {
        return figures[2 * Objects.checkIndex(index, size()) + 1];
    }

    /** Returns the length of all ranges together. */
    public long totalBytes() {
        return totalBytes;
    }
}
