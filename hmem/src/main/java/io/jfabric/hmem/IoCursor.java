package io.jfabric.hmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.Ranges;
import io.jfabric.os.MappedFiles;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A position in a list of buffers (an iov), with 64-bit arithmetic throughout. Reads and writes cross the buffers'
 * boundaries and move the position. A cursor is reusable, allocates only when its list grows, and is not thread-safe.
 *
 * <p>A copy of more bytes than remain throws {@link IndexOutOfBoundsException} and copies nothing. A copy that meets
 * closed memory, or that a device refuses, throws {@link IllegalStateException} and leaves the position undefined.
 *
 * <p>Each buffer may be on the host or on any device. A copy returns when the device has finished it.
 */
public final class IoCursor {
    /** Testing for this class keeps the compiler's code for native memory fast, whatever other kinds it has seen. */
    private static final Class<?> PLAIN = MemorySegment.NULL.getClass();

    private static final Predicate<Memory> IS_ALIVE = Memory::isAlive;
    private static final Predicate<Memory> IS_NATIVE = Memory::isNative;
    private static final Predicate<Memory> IS_DEVICE = Memory::isDevice;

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

    // The buffer in which the position was last looked up, and the position at which that buffer starts.
    private int index;
    private long indexStart;

    /** What {@link StagedCopies} has under way. */
    @Nullable
    Staging staging;

    /** Makes a cursor over no buffers. */
    public IoCursor() {}

    /**
     * Throws {@link IndexOutOfBoundsException} unless a range lies within {@code length} bytes. Use this on the data
     * path, where the JIT compiler often fails to inline the JDK's own check.
     */
    public static void checkRange(long byteOffset, long byteCount, long length) {
        if ((byteOffset | byteCount) < 0 || byteCount > length - byteOffset) {
            Objects.checkFromIndexSize(byteOffset, byteCount, length);
        }
    }

    /**
     * Tells whether the caller may skip its own checks of this memory, because copying it makes them anyway. That is so
     * for host memory, unless it is a region that has been closed.
     */
    public static boolean checksItself(Memory memory) {
        return !memory.isDevice() && (memory.getClass() == Memory.class || memory.isAlive());
    }

    /**
     * Copies one 8-byte word out of native memory. For any other size or kind of memory, it copies nothing and returns
     * {@code false}. Unlike {@link #read}, it stays small enough to be inlined in a program that has also used other
     * sizes and kinds of memory.
     */
    public static boolean tryReadWord(
            Memory source, long sourceOffset, MemorySegment target, long targetOffset, long count) {
        if (count != Long.BYTES || source.isDevice()) {
            return false;
        }
        MemorySegment bytes = source.segment();
        if (bytes.getClass() != PLAIN) {
            return false;
        }
        target.set(JAVA_LONG_UNALIGNED, targetOffset, bytes.get(JAVA_LONG_UNALIGNED, sourceOffset));
        return true;
    }

    /**
     * Writes one 8-byte word to native memory that is still open. For any other memory, it writes nothing and returns
     * {@code false}. Like {@link #tryReadWord}, it stays small enough to be inlined.
     */
    public static boolean tryWriteWord(long word, Memory target, long targetOffset) {
        if (!checksItself(target)) {
            return false;
        }
        MemorySegment bytes = target.segment();
        if (bytes.getClass() != PLAIN) {
            return false;
        }
        try {
            bytes.set(JAVA_LONG_UNALIGNED, targetOffset, word);
            return true;
        } catch (IllegalStateException | WrongThreadException e) {
            return false;
        }
    }

    /**
     * Copies one range of any memory into host memory. The caller must have just checked that {@code source} is alive.
     */
    public static void read(Memory source, long sourceOffset, MemorySegment target, long targetOffset, long count) {
        if (source.isDevice()) {
            DeviceCopier.toHost(source, sourceOffset, target, targetOffset, count);
            return;
        }
        MemorySegment bytes = source.segment();
        if (bytes.getClass() != PLAIN) {
            copyAny(bytes, sourceOffset, target, targetOffset, count);
            MappedFiles.check(bytes);
        } else if (count == Long.BYTES) {
            target.set(JAVA_LONG_UNALIGNED, targetOffset, bytes.get(JAVA_LONG_UNALIGNED, sourceOffset));
        } else {
            copyBytes(bytes, sourceOffset, target, targetOffset, count);
        }
    }

    /**
     * Copies host memory into one range of any memory. The caller must have just checked that {@code target} is alive.
     */
    public static void write(MemorySegment source, long sourceOffset, Memory target, long targetOffset, long count) {
        if (target.isDevice()) {
            DeviceCopier.toDevice(source, sourceOffset, target, targetOffset, count);
            return;
        }
        MemorySegment bytes = target.segment();
        if (bytes.getClass() != PLAIN) {
            copyAny(source, sourceOffset, bytes, targetOffset, count);
            MappedFiles.check(bytes);
        } else if (count == Long.BYTES) {
            bytes.set(JAVA_LONG_UNALIGNED, targetOffset, source.get(JAVA_LONG_UNALIGNED, sourceOffset));
        } else {
            copyBytes(source, sourceOffset, bytes, targetOffset, count);
        }
    }

    static void copy(Memory source, long from, Memory target, long to, long count) {
        if (!target.isDevice()) {
            read(open(source), from, open(target).segment(), to, count);
            MappedFiles.check(target.segment());
        } else if (source.isDevice()) {
            DeviceCopier.between(source, from, target, to, count);
        } else {
            write(open(source).segment(), from, target, to, count);
            MappedFiles.check(source.segment());
        }
    }

    private static void copyAny(MemorySegment source, long from, MemorySegment target, long to, long count) {
        if (count == Long.BYTES) { // one number is the commonest message, and a call would cost more than its copy
            target.set(JAVA_LONG_UNALIGNED, to, source.get(JAVA_LONG_UNALIGNED, from));
        } else {
            copyBytes(source, from, target, to, count);
        }
    }

    /** A method of its own, so that it takes no room in a caller that mostly copies single numbers. */
    private static void copyBytes(MemorySegment source, long from, MemorySegment target, long to, long count) {
        // The form with layouts compiles to less code than the plain one.
        MemorySegment.copy(source, JAVA_BYTE, from, target, JAVA_BYTE, to, count);
    }

    /** Another thread may close a region during the copy, and reuse its memory. */
    private static void readWhileOpen(Memory source, long from, MemorySegment target, long to, long count) {
        read(open(source), from, target, to, count);
        VarHandle.acquireFence();
        var _ = open(source);
    }

    private static Memory open(Memory memory) {
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        return memory;
    }

    /** Empties the list, and drops its references to the buffers. */
    public IoCursor clear() {
        StagedCopies.abandon(this);
        if (bufferCount > 1) {
            Arrays.fill(laterMemories, 0, bufferCount - 1, Memory.NONE);
        }
        firstMemory = null;
        bufferCount = 0;
        byteSize = 0;
        position = 0;
        index = 0;
        indexStart = 0;
        return this;
    }

    /** Appends a range to the list. An empty one is left out. */
    public IoCursor add(Memory memory, long byteOffset, long byteCount) {
        checkRange(byteOffset, byteCount, memory.byteSize());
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

    /** Appends one of the lists of a transfer. */
    public IoCursor addAll(Ranges<Memory> ranges) {
        for (int i = 0; i < ranges.size(); i++) {
            add(ranges.get(i), ranges.byteOffset(i), ranges.byteCount(i));
        }
        return this;
    }

    private void addLater(int slot, Memory memory, long byteOffset, long byteCount) {
        if (slot == laterMemories.length) {
            laterRanges = Arrays.copyOf(laterRanges, 2 * (2 * slot + 1)); // first, in case the other fails
            laterMemories = Arrays.copyOf(laterMemories, 2 * slot + 1);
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
        return count(IS_ALIVE) == bufferCount;
    }

    /** Tells whether all of the buffers are native host memory. */
    public boolean isNative() {
        return count(IS_NATIVE) == bufferCount;
    }

    /** Returns how many of the buffers are on a device. */
    public int deviceBufferCount() {
        return count(IS_DEVICE);
    }

    private int count(Predicate<Memory> test) {
        int count = 0;
        for (int i = 0; i < bufferCount; i++) {
            count += test.test(memory(i)) ? 1 : 0;
        }
        return count;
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
        if (target < 0 || target > byteSize) {
            throw new IndexOutOfBoundsException("position " + target + " is outside " + byteSize + " bytes");
        }
        position = target;
        return this;
    }

    private int currentBuffer() {
        if (position < indexStart) {
            index = 0;
            indexStart = 0;
        }
        while (position - indexStart >= byteCount(index)) {
            indexStart += byteCount(index);
            index++;
        }
        return index;
    }

    /** Returns the first memory if the next bytes all lie in it, as they mostly do. */
    private @Nullable Memory soleMemory(long count) {
        return count > 0 && count <= firstLength - position ? firstMemory : null;
    }

    /** Moves past such bytes, and returns their offset in that memory. */
    private long takeSole(long count) {
        long offset = firstOffset + position;
        position += count;
        return offset;
    }

    /** Returns the memory at the position, which must not be the end. */
    public Memory currentMemory() {
        return memory(currentBuffer());
    }

    /** Returns the position as an offset in {@link #currentMemory()}. */
    public long currentOffset() {
        return byteOffset(currentBuffer()) + position - indexStart;
    }

    /** Returns the number of bytes from the position to the end of its buffer. */
    public long currentRun() {
        return byteCount(currentBuffer()) + indexStart - position;
    }

    /** Copies the next bytes out to host memory. */
    public void read(MemorySegment target, long targetOffset, long count) {
        Memory sole = soleMemory(count);
        if (sole != null) {
            readWhileOpen(sole, takeSole(count), target, targetOffset, count);
            return;
        }
        checkRemaining(count);
        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            readWhileOpen(currentMemory(), currentOffset(), target, targetOffset + done, run);
            position += run;
            done += run;
        }
    }

    /** Fills the next bytes from host memory. */
    public void write(MemorySegment source, long sourceOffset, long count) {
        Memory sole = soleMemory(count);
        if (sole != null) {
            write(source, sourceOffset, open(sole), takeSole(count), count);
            return;
        }
        checkRemaining(count);

        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            write(source, sourceOffset + done, open(currentMemory()), currentOffset(), run);
            position += run;
            done += run;
        }
    }

    /** Fills the next bytes from memory of any kind. */
    public void write(Memory source, long sourceOffset, long count) {
        Objects.checkFromIndexSize(sourceOffset, count, source.byteSize());
        checkRemaining(count);
        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            copy(source, sourceOffset + done, currentMemory(), currentOffset(), run);
            position += run;
            done += run;
        }
    }

    /** Copies host memory to the start of the buffers, as much as fits. The position is undefined afterwards. */
    public void fill(MemorySegment source, long sourceOffset, long count) {
        if (firstMemory != null && count <= firstLength) {
            write(source, sourceOffset, open(firstMemory), firstOffset, count);
        } else {
            seek(0).write(source, sourceOffset, Math.min(count, byteSize));
        }
    }

    /** Copies the next bytes into the next bytes of another cursor, and moves both. */
    public void copyTo(IoCursor target, long count) {
        Memory from = soleMemory(count);
        Memory to = target.soleMemory(count);
        if (from != null && to != null) {
            copy(from, takeSole(count), to, target.takeSole(count), count);
            return;
        }
        checkRemaining(count);
        target.checkRemaining(count);
        for (long done = 0; done < count; ) {
            long run = Math.min(count - done, currentRun());
            target.write(currentMemory(), currentOffset(), run);
            position += run;
            done += run;
        }
    }

    private void checkRemaining(long count) {
        if (count < 0 || count > remaining()) {
            throw new IndexOutOfBoundsException("cannot copy " + count + " bytes: " + remaining() + " remain");
        }
    }

    /** Makes the list the start of some other memory. Its length and its position stay, as far as that has room. */
    public void replaceWith(Memory other) {
        long length = Math.min(byteSize, other.byteSize());
        long at = Math.min(position, length);
        clear().add(other, 0, length).seek(at);
    }
}
