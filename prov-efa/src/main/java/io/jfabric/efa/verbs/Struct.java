package io.jfabric.efa.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jfabric.os.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A zeroed C structure that is being filled in, or has been by a call. */
record Struct(MemorySegment bytes) {
    Struct(Arena arena, int size) {
        this(arena.allocate(size, Long.BYTES));
    }

    /** Reads an {@code int} of a structure that a library owns. */
    static int intAt(long address) {
        return Window.MEMORY.get(JAVA_INT, address);
    }

    long address() {
        return bytes.address();
    }

    int size() {
        return (int) bytes.byteSize();
    }

    Struct setByte(int offset, int value) {
        bytes.set(JAVA_BYTE, offset, (byte) value);
        return this;
    }

    Struct setShort(int offset, int value) {
        bytes.set(JAVA_SHORT, offset, (short) value);
        return this;
    }

    Struct setInt(int offset, int value) {
        bytes.set(JAVA_INT, offset, value);
        return this;
    }

    Struct setLong(int offset, long value) {
        bytes.set(JAVA_LONG, offset, value);
        return this;
    }

    int getShort(int offset) {
        return Short.toUnsignedInt(bytes.get(JAVA_SHORT, offset));
    }

    int getInt(int offset) {
        return bytes.get(JAVA_INT, offset);
    }
}
