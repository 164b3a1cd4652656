package io.jfabric.hmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A position in a list of buffers (an iov), with 64-bit arithmetic throughout. Reads and writes cross the buffers'
 * boundaries and move the position. A cursor is reusable, allocates only when its list grows, and is not thread-safe.
 *
 * <p>A copy of more bytes than remain throws {@link IndexOutOfBoundsException} and copies nothing. A copy that meets
 * closed memory throws {@link IllegalStateException}, and leaves the position at the start of the piece that failed.
 */
public final class IoCursor {
    private static final Memory[] NO_MEMORIES = {};
    private static final long[] NO_RANGES = {};

    // Most lists have one buffer, so the first stands in fields.
    private @Nullable Memory firstMemory;
    private long firstOffset;
    private long firstLength;
    private Memory[] laterMemories = NO_MEMORIES;
    private long[] laterRanges = NO_RANGES;
    private int bufferCount;
    private long byteSize;

    private long position;
    private int index;
    private long within;

    /** Makes a cursor over no buffers. */
    public IoCursor() {}

    /** Copies one range, which the caller has just seen to be alive, into host memory. */
    public static void read(Memory source, long sourceOffset, MemorySegment target, long targetOffset, long count) {
        copy(source.segment(), sourceOffset, target, targetOffset, count);
    }

    private static void write(MemorySegment source, long sourceOffset, Memory target, long targetOffset, long count) {
        copy(source, sourceOffset, open(target), targetOffset, count);
    }

    private static void copy(MemorySegment source, long from, MemorySegment target, long to, long count) {
        if (count == Long.BYTES) { // one number is the commonest message, and a call would cost more than its copy
            target.set(JAVA_LONG_UNALIGNED, to, source.get(JAVA_LONG_UNALIGNED, from));
        } else {
            // The form with layouts goes straight to the JVM's copy routine, and compiles to less code than the plain
            // one.
            MemorySegment.copy(source, JAVA_BYTE, from, target, JAVA_BYTE, to, count);
        }
    }

    private static MemorySegment open(Memory memory) {
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        return memory.segment();
    }

    /** Empties the list, and lets go of its memory. */
    public IoCursor clear() {
        if (bufferCount > 1) {
            Arrays.fill(laterMemories, 0, bufferCount - 1, Memory.NONE);
        }
        firstMemory = null;
        bufferCount = 0;
        byteSize = 0;
        position = 0;
        index = 0;
        within = 0;
        return this;
    }

    /** Appends a range to the list. An empty one is left out. */
    public IoCursor add(Memory memory, long byteOffset, long byteCount) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        if (byteCount == 0) {
            return this;
        }
        if (bufferCount == 0) {
            byteSize = byteCount;
            firstMemory = memory;
            firstOffset = byteOffset;
            firstLength = byteCount;
        } else {
            byteSize = Math.addExact(byteSize, byteCount);
            addLater(bufferCount - 1, memory, byteOffset, byteCount);
        }
        bufferCount++;
        return this;
    }

    /** Appends all the buffers of a transfer. */
    public IoCursor addAll(Transfer transfer) {
        for (int i = 0; i < transfer.bufferCount(); i++) {
            add(transfer.memory(i), transfer.byteOffset(i), transfer.byteCount(i));
        }
        return this;
    }

    private void addLater(int slot, Memory memory, long byteOffset, long byteCount) {
        if (slot == laterMemories.length) {
            laterMemories = Arrays.copyOf(laterMemories, 2 * slot + 1);
            laterRanges = Arrays.copyOf(laterRanges, 2 * laterMemories.length);
        }
        laterMemories[slot] = memory;
        laterRanges[2 * slot] = byteOffset;
        laterRanges[2 * slot + 1] = byteCount;
    }

    /** Returns the number of buffers, none of which is empty. */
    public int bufferCount() {
        return bufferCount;
    }

    /** Returns the memory of one buffer. */
    public Memory memory(int buffer) {
        return Objects.checkIndex(buffer, bufferCount) == 0 ? requireNonNull(firstMemory) : laterMemories[buffer - 1];
    }

    /** Returns where one buffer starts in its memory. */
    public long byteOffset(int buffer) {
        return Objects.checkIndex(buffer, bufferCount) == 0 ? firstOffset : laterRanges[2 * buffer - 2];
    }

    /** Returns the length of one buffer. */
    public long byteCount(int buffer) {
        return Objects.checkIndex(buffer, bufferCount) == 0 ? firstLength : laterRanges[2 * buffer - 1];
    }

    /** Returns the length of all buffers together. */
    public long byteSize() {
        return byteSize;
    }

    /** Tells whether none of the buffers has been closed. */
    public boolean isAlive() {
        for (int i = 0; i < bufferCount; i++) {
            if (!memory(i).isAlive()) {
                return false;
            }
        }
        return true;
    }

    /** Returns the number of bytes before the position. */
    public long position() {
        return position;
    }

    /** Returns the number of bytes after the position. */
    public long remaining() {
        return byteSize - position;
    }

    /** Moves to a position from 0 to {@link #byteSize()}. */
    public IoCursor seek(long target) {
        Objects.checkFromToIndex(0, target, byteSize);
        position = target;
        index = 0;
        within = target;
        while (index < bufferCount && within >= byteCount(index)) {
            within -= byteCount(index++);
        }
        return this;
    }

    /** Returns the memory at the position, which must not be the end. */
    public Memory currentMemory() {
        return memory(index);
    }

    /** Returns the position as an offset in {@link #currentMemory()}. */
    public long currentOffset() {
        return byteOffset(index) + within;
    }

    /** Returns the number of bytes from the position to the end of its buffer. */
    public long currentRun() {
        return byteCount(index) - within;
    }

    /** Copies the next bytes out to host memory. */
    public void read(MemorySegment target, long targetOffset, long count) {
        checkRemaining(count);
        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            copy(open(currentMemory()), currentOffset(), target, targetOffset + done, run);
            advance(run);
            done += run;
        }
    }

    /** Fills the next bytes from host memory. */
    public void write(MemorySegment source, long sourceOffset, long count) {
        checkRemaining(count);

        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            write(source, sourceOffset + done, currentMemory(), currentOffset(), run);
            advance(run);
            done += run;
        }
    }

    /** Copies host memory to the start of the buffers, as much as fits. The position is undefined afterwards. */
    public void fill(MemorySegment source, long sourceOffset, long count) {
        if (firstMemory != null && count <= firstLength) {
            write(source, sourceOffset, firstMemory, firstOffset, count);
        } else {
            seek(0).write(source, sourceOffset, Math.min(count, byteSize));
        }
    }

    /** Copies the next bytes into the next bytes of another cursor, and moves both. */
    public void copyTo(IoCursor target, long count) {
        checkRemaining(count);
        target.checkRemaining(count);
        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, Math.min(currentRun(), target.currentRun()));
            write(open(currentMemory()), currentOffset(), target.currentMemory(), target.currentOffset(), run);
            advance(run);
            target.advance(run);
            done += run;
        }
    }

    private void advance(long run) {
        position += run;
        within += run;
        if (within == byteCount(index)) {
            index++;
            within = 0;
        }
    }

    private void checkRemaining(long count) {
        if (count < 0 || count > remaining()) {
            throw new IndexOutOfBoundsException("cannot copy " + count + " bytes: " + remaining() + " remain");
        }
    }
}
