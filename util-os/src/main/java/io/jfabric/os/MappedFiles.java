package io.jfabric.os;

import java.lang.foreign.MemorySegment;

/** Makes the fault of a mapped file that has shrunk arrive where it happened. */
public final class MappedFiles {
    private MappedFiles() {}

    /**
     * Throws the {@link InternalError} that the last access to a segment has caused, if any. Compiled code goes on
     * after such a fault, and the JVM throws at the next return from a native method, far outside the operation that
     * should fail.
     */
    public static void check(MemorySegment accessed) {
        if (accessed.isMapped()) {
            boolean _ = Thread.holdsLock(accessed); // a native method with no effect
        }
    }
}
