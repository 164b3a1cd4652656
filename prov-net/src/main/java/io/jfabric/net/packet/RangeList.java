package io.jfabric.net.packet;

/** Ranges of a peer's memory ({@code efa_rma_iov}): an address, a length and a key each. Reused. */
public final class RangeList {
    /** The most ranges. */
    public static final int MAX = 4;

    private final long[] words = new long[3 * MAX];
    private int count;

    /** Makes an empty list. */
    public RangeList() {}

    /** Empties the list. */
    public void clear() {
        count = 0;
    }

    /** Appends a range. */
    public void add(long address, long length, long key) {
        words[3 * count] = address;
        words[3 * count + 1] = length;
        words[3 * count++ + 2] = key;
    }

    /** Makes this list equal to another. */
    public void set(RangeList other) {
        count = other.count;
        System.arraycopy(other.words, 0, words, 0, 3 * count);
    }

    /** Returns the number of ranges. */
    public int count() {
        return count;
    }

    /** Returns where one range starts. */
    public long address(int index) {
        return words[3 * index];
    }

    /** Returns the length of one range. */
    public long length(int index) {
        return words[3 * index + 1];
    }

    /** Returns the key of one range. */
    public long key(int index) {
        return words[3 * index + 2];
    }

    /** Returns the length of all ranges together. */
    public long totalLength() {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += length(i);
            if (total < 0) {
                throw new MalformedPacket("its ranges have more than 2^63 bytes");
            }
        }
        return total;
    }

    void transcribeCount(Codec codec) {
        int stated = codec.int32(count);
        if (stated < 0 || stated > MAX) {
            throw new MalformedPacket("it has " + Integer.toUnsignedString(stated) + " ranges");
        }
        count = stated;
    }

    void transcribe(Codec codec) {
        for (int i = 0; i < 3 * count; i += 3) {
            words[i] = codec.int64(words[i]);
            words[i + 1] = codec.size(words[i + 1]);
            words[i + 2] = codec.int64(words[i + 2]);
        }
    }
}
