package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Reads the memory of another process ({@code process_vm_readv}). A read that succeeds allocates nothing. */
public final class ProcessMemory {
    private static final int IOVEC_SIZE = 16;

    private ProcessMemory() {}

    /**
     * Copies from an address in process {@code pid} into a native segment.
     *
     * @return the number of bytes copied, which may be short, or the negated error number
     * @throws IllegalStateException if the target is closed
     * @throws WrongThreadException if the target is confined to another thread
     */
    public static long read(
            CallScratch scratch, int pid, long address, MemorySegment target, long targetOffset, long byteCount) {
        Objects.checkFromIndexSize(targetOffset, byteCount, target.byteSize());
        if (!target.isNative() || target.isReadOnly()) {
            throw new IllegalArgumentException("the target must be native and writable");
        }
        MemorySegment iovecs = scratch.arguments;
        iovecs.setAtIndex(JAVA_LONG, 0, target.address() + targetOffset);
        iovecs.setAtIndex(JAVA_LONG, 1, byteCount);
        iovecs.setAtIndex(JAVA_LONG, 2, address);
        iovecs.setAtIndex(JAVA_LONG, 3, byteCount);
        long local = iovecs.address();
        long copied = Syscall.PROCESS_VM_READV.attempt(target, pid, local, 1, local + IOVEC_SIZE, 1, 0);
        return copied >= 0
                ? copied
                : Syscall.PROCESS_VM_READV.callHolding(scratch.state, target, pid, local, 1, local + IOVEC_SIZE, 1, 0);
    }

    /**
     * Checks that process {@code pid} holds a word at an address.
     *
     * @return 0 if it does, {@code ESRCH} if it holds another, or else the error number
     */
    public static int verify(CallScratch scratch, int pid, long address, long expected) {
        long result = read(scratch, pid, address, scratch.word, 0, Long.BYTES);
        if (result < 0) {
            return (int) -result;
        }
        return result == Long.BYTES && scratch.word.get(JAVA_LONG, 0) == expected ? 0 : OsException.ESRCH;
    }
}
