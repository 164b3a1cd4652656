package io.jfabric.streams.ring;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * The layout of one direction's memory.
 *
 * <pre>
 *    0  state    the tail, a count of marks, ASLEEP, ENDED   the writer's; in shared memory both set the two flags
 *    8  sent     no fewer than the bytes written to TCP      the writer's
 *  128  cursor   the head, a count of passed marks, OPEN     the reader's
 *  136  taken    the bytes read from TCP                     the reader's
 *  144  partner  on a card, the ticket of the writer         the reader's
 *  256  marks    each a position, and the count of bytes on TCP that come before the ring's bytes from there on
 * 4096  bytes
 * </pre>
 *
 * Positions count bytes, and wrap at 32 bits. One store of the state publishes bytes and their mark.
 */
public final class Ring {
    static final int CAPACITY = 512 << 10;
    static final int BYTES = 4096;

    /** The size of the memory. */
    public static final int SIZE = BYTES + CAPACITY;

    static final int STATE = 0;
    static final int SENT = 8;
    static final int CURSOR = 128;
    static final int TAKEN = 136;

    /** Where the reader names its writer. */
    public static final int PARTNER = 144;

    static final int READERS_SIZE = 24;
    static final int MARKS = 256;
    static final int MARK_SIZE = 16;
    static final int MAX_MARKS = 64;

    /** The reader may be inside a call on TCP, so the stream's next byte must go there. */
    static final long ASLEEP = 1L << 48;

    /** The ring takes no more bytes. */
    static final long ENDED = 1L << 49;

    /** The reader looks at the ring before it reads from TCP. */
    static final long OPEN = 1L << 48;

    private static final VarHandle WORD = JAVA_LONG.varHandle();

    private final MemorySegment memory;
    private final ByteBuffer bytes;

    Ring(MemorySegment memory) {
        this.memory = memory;
        bytes = memory.asSlice(BYTES, CAPACITY).asByteBuffer();
    }

    boolean hasUnread() {
        return position(load(STATE)) != position(load(CURSOR));
    }

    static long pack(int position, short marks) {
        return Integer.toUnsignedLong(position) | (Short.toUnsignedLong(marks) << Integer.SIZE);
    }

    static int position(long word) {
        return (int) word;
    }

    static short marks(long word) {
        return (short) (word >>> Integer.SIZE);
    }

    static int offsetOf(int position) {
        return position & (CAPACITY - 1);
    }

    static int slotOf(short mark) {
        return MARKS + MARK_SIZE * (mark & (MAX_MARKS - 1));
    }

    long load(int field) {
        return (long) WORD.getAcquire(memory, (long) field);
    }

    void store(int field, long value) {
        WORD.setRelease(memory, (long) field, value);
    }

    boolean replaceState(long expected, long value) {
        return (boolean) WORD.compareAndSet(memory, (long) STATE, expected, value);
    }

    void raise(long flag) {
        long _ = (long) WORD.getAndBitwiseOr(memory, (long) STATE, flag);
    }

    void setMark(short mark, int position, long tcpBefore) {
        store(slotOf(mark), position);
        store(slotOf(mark) + Long.BYTES, tcpBefore);
    }

    long tcpBefore(short mark) {
        return load(slotOf(mark) + Long.BYTES);
    }

    /** Returns the first mark from a cursor on that so many bytes from TCP do not satisfy, or else the state's count. */
    short firstUnmet(long state, long cursor, long tcpBytes) {
        short mark = marks(cursor);
        for (int seen = 0; seen < MAX_MARKS && mark != marks(state) && tcpBefore(mark) <= tcpBytes; seen++) {
            mark++;
        }
        return mark;
    }

    /** Returns the count of the ring's bytes that lie between a cursor and such a mark. */
    int bytesBefore(short mark, long state, long cursor) {
        return position(mark == marks(state) ? state : load(slotOf(mark))) - position(cursor);
    }

    /** Returns the count of the ring's bytes that the reader could take once it had so many from TCP. */
    int ready(long tcpBytes) {
        long cursor = load(CURSOR);
        long state = load(STATE);
        return bytesBefore(firstUnmet(state, cursor, tcpBytes), state, cursor);
    }

    void put(int position, ByteBuffer source, int index, int count) {
        int first = Math.min(count, CAPACITY - offsetOf(position));
        bytes.put(offsetOf(position), source, index, first);
        if (first < count) {
            bytes.put(0, source, index + first, count - first);
        }
    }

    void get(int position, ByteBuffer target, int count) {
        int first = Math.min(count, CAPACITY - offsetOf(position));
        int index = target.position();
        target.put(index, bytes, offsetOf(position), first);
        if (first < count) {
            target.put(index + first, bytes, 0, count - first);
        }
        target.position(index + count);
    }
}
