package io.jfabric.shm.layout;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.jfabric.hmem.IpcCache;
import io.jfabric.os.Window;
import io.jfabric.shm.ring.ProtocolViolation;
import java.lang.foreign.MemorySegment;

/**
 * What a sender says of a message whose bytes it keeps.
 *
 * <pre>
 *  0 size   8 id; bit 31: chunks follow unasked; bit 30: the sources are lent   12 epoch
 * 16 for each source:   0 region key, or 0   8 offset in the region, or else address   16 length
 *    then, if the sources are on a device, the IPC handle of each; the first two words of a source are then unused
 * </pre>
 *
 * <p>The sources are the whole message, or there are none because the receiver could not read one of them. Lent
 * sources may be freed without a mark in the link, so a pull counts only after a {@link LoanWord}. An instance is the
 * receiver's checked copy.
 */
public final class RendezvousPayload {
    /** The most sources. */
    public static final int MAX_SOURCES = 8;

    /** The key of a source in ordinary memory. */
    public static final long NO_REGION = 0;

    private static final int SIZE = 0;
    private static final int ID = 8;
    private static final int STREAMING = 1 << 31;
    private static final int LENT = 1 << 30;
    private static final int EPOCH = 12;
    private static final int SOURCES = 16;
    private static final int SOURCE_WORDS = 3;
    private static final int SOURCE_BYTES = SOURCE_WORDS * Long.BYTES;

    private long size;

    private boolean streaming;
    private boolean lent;
    private int epoch;
    private int sourceCount;
    private long[] sources = new long[SOURCE_WORDS];
    private boolean onDevice;
    private MemorySegment handles = MemorySegment.NULL;

    /** Makes an empty copy. */
    public RendezvousPayload() {}

    /** Returns the length of a payload. */
    public static int length(int sourceCount) {
        return SOURCES + sourceCount * SOURCE_BYTES;
    }

    /** Returns where a source's handle starts in a payload; that of source {@code sourceCount} is the payload's end. */
    public static int handleOffset(int sourceCount, int source) {
        return length(sourceCount) + source * IpcCache.HANDLE_BYTES;
    }

    /** Writes the fixed part. */
    public static void write(long at, long size, int id, boolean streaming, boolean lent, int epoch) {
        Window.set(at + SIZE, size);
        Window.MEMORY.set(JAVA_INT, at + ID, id | (streaming ? STREAMING : 0) | (lent ? LENT : 0));
        Window.MEMORY.set(JAVA_INT, at + EPOCH, epoch);
    }

    /**
     * Returns the id in a payload.
     *
     * @throws ProtocolViolation if it has none
     */
    public static int idIn(long at, int length) {
        if (length < SOURCES) {
            throw wrongLength(length);
        }
        int id = Window.MEMORY.get(JAVA_INT, at + ID) & ~(STREAMING | LENT);
        if (id >= ShmLink.MAX_PENDING) {
            throw new ProtocolViolation("more than " + ShmLink.MAX_PENDING + " messages wait for their receives");
        }
        return id;
    }

    private static ProtocolViolation wrongLength(int length) {
        return new ProtocolViolation("a rendezvous request has " + length + " bytes");
    }

    /** Writes one source. */
    public static void writeSource(long at, int index, long key, long start, long length) {
        long source = at + length(index);
        Window.set(source, key);
        Window.set(source + Long.BYTES, start);
        Window.set(source + 2 * Long.BYTES, length);
    }

    /**
     * Copies a payload out of the ring.
     *
     * @throws ProtocolViolation if it is not well formed
     */
    public void read(long at, int length, boolean withHandles) {
        onDevice = withHandles;
        sourceCount = (length - SOURCES) / (SOURCE_BYTES + (onDevice ? IpcCache.HANDLE_BYTES : 0));
        if (sourceCount < 0
                || sourceCount > MAX_SOURCES
                || length != handleOffset(sourceCount, onDevice ? sourceCount : 0)) {
            throw wrongLength(length);
        }
        if (onDevice) {
            int handleBytes = length - length(sourceCount);
            handles = handles.byteSize() < handleBytes ? MemorySegment.ofArray(new byte[handleBytes]) : handles;
            MemorySegment.copy(Window.MEMORY, at + length(sourceCount), handles, 0, handleBytes);
        }
        size = Window.get(at + SIZE);
        streaming = (Window.MEMORY.get(JAVA_INT, at + ID) & STREAMING) != 0;
        lent = (Window.MEMORY.get(JAVA_INT, at + ID) & LENT) != 0;
        epoch = Window.MEMORY.get(JAVA_INT, at + EPOCH);
        if (sources.length < sourceCount * SOURCE_WORDS) {
            sources = new long[MAX_SOURCES * SOURCE_WORDS];
        }
        for (int word = 0; word < sourceCount * SOURCE_WORDS; word++) {
            sources[word] = Window.get(at + SOURCES + (long) word * Long.BYTES);
        }
        if (size < 0 || (sourceCount > 0 && !sourcesAddUp())) {
            throw new ProtocolViolation("the sources of a rendezvous request are not its " + size + " bytes");
        }
    }

    private boolean sourcesAddUp() {
        long left = size;
        for (int i = 0; i < sourceCount; i++) {
            if (start(i) < 0 || byteCount(i) <= 0 || byteCount(i) > left) {
                return false;
            }
            left -= byteCount(i);
        }
        return left == 0;
    }

    /** Returns the length of the message. */
    public long size() {
        return size;
    }

    /** Tells whether the sender streams the message from its start, without being asked. */
    public boolean isStreaming() {
        return streaming;
    }

    /** Tells whether the sources are lent. */
    public boolean isLent() {
        return lent;
    }

    /** Returns the epoch of the link within which the sources may be read. */
    public int epoch() {
        return epoch;
    }

    /** Returns the number of sources. */
    public int sourceCount() {
        return sourceCount;
    }

    /** Returns the key of a source's region, or {@link #NO_REGION}. */
    public long key(int source) {
        return sources[source * SOURCE_WORDS];
    }

    /** Returns a source's offset in its region, or else its address. */
    public long start(int source) {
        return sources[source * SOURCE_WORDS + 1];
    }

    /** Returns a source's length. */
    public long byteCount(int source) {
        return sources[source * SOURCE_WORDS + 2];
    }

    /** Tells whether the sources are on a device. */
    public boolean isOnDevice() {
        return onDevice;
    }

    /** Returns the handles of such sources, one after the other. */
    public MemorySegment handles() {
        return handles;
    }
}
