package io.jfabric.hmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.hmem.spi.MemoryDriver;
import java.lang.foreign.MemorySegment;

/**
 * A handle for a range of device memory. It never outlives its process, so it has no version.
 *
 * <pre>
 *  0 exporter     a random word for each process
 *  8 id           the allocation's, within that process
 * 16 base         the allocation's pointer there
 * 24 size         and its length
 * 32 offset       where the range starts in it
 * 40 interface    16 bytes of ASCII, padded with zeros
 * 56 the driver's own handle
 * </pre>
 */
final class HandleLayout {
    static final int EXPORTER = 0;
    static final int ID = 8;
    static final int BASE = 16;
    static final int SIZE = 24;
    static final int OFFSET = 32;
    static final int BYTES = 56 + MemoryDriver.HANDLE_BYTES;

    private static final int NAME = 40;
    private static final int DRIVERS = 56;

    private HandleLayout() {}

    static long get(MemorySegment handle, long at, int field) {
        return handle.get(JAVA_LONG_UNALIGNED, at + field);
    }

    static void set(MemorySegment handle, long at, int field, long value) {
        handle.set(JAVA_LONG_UNALIGNED, at + field, value);
    }

    static void setInterface(MemorySegment handle, long at, String name, byte[] driversHandle) {
        for (int i = 0; i < DRIVERS - NAME; i++) {
            handle.set(JAVA_BYTE, at + NAME + i, letter(name, i));
        }
        MemorySegment.copy(driversHandle, 0, handle, JAVA_BYTE, at + DRIVERS, MemoryDriver.HANDLE_BYTES);
    }

    static boolean isOfInterface(MemorySegment handle, long at, String name) {
        for (int i = 0; i < DRIVERS - NAME; i++) {
            if (handle.get(JAVA_BYTE, at + NAME + i) != letter(name, i)) {
                return false;
            }
        }
        return true;
    }

    private static byte letter(String name, int index) {
        return index < name.length() ? (byte) name.charAt(index) : 0;
    }

    static byte[] driversHandle(MemorySegment handle, long at) {
        return handle.asSlice(at + DRIVERS, MemoryDriver.HANDLE_BYTES).toArray(JAVA_BYTE);
    }
}
