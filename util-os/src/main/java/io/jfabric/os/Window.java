package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * A mapping of a memory file for code that counts nanoseconds, which reads and writes it by address.
 *
 * <p>A {@link Mapping} is safe because each access checks that it is still open, which takes some twenty instructions.
 * A window is safe because its addresses stay mapped for good: closing it puts blank pages in place of the file, and
 * leaves the range for the next window of its size. A late access, which only a caller's data race can cause, then
 * meets blank pages or another window, and never the JVM's memory. The owner must keep its addresses within the window.
 */
public final class Window implements AutoCloseable {
    /** The segment in which a window's addresses are offsets. As a constant, it needs no checks at run time. */
    @SuppressWarnings("restricted")
    public static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final int MAP_FIXED = 0x10;
    private static final int MAP_NORESERVE = 0x4000;
    private static final int BLANK = Mapping.MAP_PRIVATE | Mapping.MAP_ANONYMOUS | MAP_NORESERVE;
    private static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();

    /** The addresses of closed windows, by their {@link #kind}. */
    private static final Map<Long, Deque<Long>> VACANT = new HashMap<>();

    private final long address;
    /** Its size, negated if it cannot be written. Such a window never takes the place of one that could, where a late store would crash. */
    private final long kind;

    private boolean closed;

    /** Maps the start of a {@linkplain SharedMemory memory file} that has at least {@code byteSize} bytes. */
    public Window(Descriptor file, long byteSize) {
        this(file, byteSize, true);
    }

    /** Does the same, on request for reading only. A store to such a window crashes the JVM. */
    public Window(Descriptor file, long byteSize, boolean writable) {
        kind = writable ? byteSize : -byteSize;
        Long vacant;
        synchronized (VACANT) {
            vacant = vacant().pollLast();
        }
        long wanted = vacant == null ? 0 : vacant;
        int flags = Mapping.MAP_SHARED | (vacant == null ? 0 : MAP_FIXED);
        address = Syscall.MMAP.check(file.lend(number -> Mapping.map(wanted, byteSize, writable, flags, number)));
    }

    private Deque<Long> vacant() {
        return VACANT.computeIfAbsent(kind, _ -> new ArrayDeque<>());
    }

    /** Returns the address of the first byte. */
    public long address() {
        return address;
    }

    /** Returns the same address, in a form for which the compiler can drop the bounds check of {@link #MEMORY}. */
    public static long bounded(long address) {
        return address & Long.MAX_VALUE >>> 1;
    }

    /** Reads a word, in no particular order. */
    public static long get(long address) {
        return MEMORY.get(JAVA_LONG_UNALIGNED, bounded(address));
    }

    /** Writes a word, in no particular order. */
    public static void set(long address, long value) {
        MEMORY.set(JAVA_LONG_UNALIGNED, bounded(address), value);
    }

    /** Reads an aligned word, before all later accesses. */
    public static long getAcquire(long address) {
        return (long) WORD.getAcquire(MEMORY, bounded(address) & -Long.BYTES);
    }

    /** Writes an aligned word, after all earlier accesses. */
    public static void setRelease(long address, long value) {
        WORD.setRelease(MEMORY, bounded(address) & -Long.BYTES, value);
    }

    /** Writes an aligned word, after all earlier accesses and before all later ones. */
    public static void setFenced(long address, long value) {
        setRelease(address, value);
        VarHandle.fullFence();
    }

    /** Atomically replaces an aligned word, and returns what it was. */
    public static long getAndSet(long address, long value) {
        return (long) WORD.getAndSet(MEMORY, address, value);
    }

    /** Atomically replaces an aligned word if it has a value, and tells whether it had. */
    public static boolean compareAndSet(long address, long expected, long value) {
        return (boolean) WORD.compareAndSet(MEMORY, address, expected, value);
    }

    /** Atomically sets bits of an aligned word. */
    public static void setBits(long address, long bits) {
        long _ = (long) WORD.getAndBitwiseOr(MEMORY, address, bits);
    }

    /** Atomically clears bits of an aligned word. */
    public static void clearBits(long address, long bits) {
        long _ = (long) WORD.getAndBitwiseAnd(MEMORY, address, ~bits);
    }

    /** Lets go of the file. Closing again does nothing. */
    @Override
    public void close() {
        synchronized (VACANT) {
            if (!closed && Mapping.map(address, Math.abs(kind), BLANK | MAP_FIXED, -1) == address) {
                vacant().addLast(address);
            }
            closed = true;
        }
    }

    /** Reads a word, after every earlier volatile access or atomic update of this thread. */
    public static long getVolatile(long address) {
        return (long) WORD.getVolatile(MEMORY, address);
    }
}
