package io.jfabric.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jfabric.os.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A zeroed C structure that is being filled in, or has been by a call. */
public record Struct(MemorySegment bytes) {
    public Struct(Arena arena, int size) {
        this(arena.allocate(size, Long.BYTES));
    }

    /** Reads an {@code int} of a structure that a library owns. */
    public static int intAt(long address) {
        return Window.MEMORY.get(JAVA_INT, address);
    }

    public long address() {
        return bytes.address();
    }

    public int size() {
        return (int) bytes.byteSize();
    }

    public Struct setByte(int offset, int value) {
        bytes.set(JAVA_BYTE, offset, (byte) value);
        return this;
    }

    public Struct setShort(int offset, int value) {
        bytes.set(JAVA_SHORT, offset, (short) value);
        return this;
    }

    public Struct setInt(int offset, int value) {
        bytes.set(JAVA_INT, offset, value);
        return this;
    }

    public Struct setLong(int offset, long value) {
        bytes.set(JAVA_LONG, offset, value);
        return this;
    }

    public int getByte(int offset) {
        return Byte.toUnsignedInt(bytes.get(JAVA_BYTE, offset));
    }

    public int getShort(int offset) {
        return Short.toUnsignedInt(bytes.get(JAVA_SHORT, offset));
    }

    public int getInt(int offset) {
        return bytes.get(JAVA_INT, offset);
    }

    public long getLong(int offset) {
        return bytes.get(JAVA_LONG, offset);
    }
}
