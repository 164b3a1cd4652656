package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;

/** Readable and writable pages from {@code mmap}. Any thread may use them, and use after close is an exception. */
public final class Mapping implements AutoCloseable {
    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    static final int MAP_SHARED = 1;
    static final int MAP_PRIVATE = 2;
    static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_HUGETLB = 0x40000;
    private static final int MADV_REMOVE = 9;
    private static final int MADV_DONTFORK = 10;

    private final Arena arena = Arena.ofShared();
    private final MemorySegment segment;

    @SuppressWarnings("restricted")
    private Mapping(long result, long byteSize) {
        long address = Syscall.MMAP.check(result);
        segment = MemorySegment.ofAddress(address)
                .reinterpret(byteSize, arena, _ -> Syscall.MUNMAP.call(address, byteSize));
    }

    /** Maps the start of a {@linkplain SharedMemory memory file}, which may be closed afterwards. */
    public static Mapping shared(Descriptor file, long byteSize) {
        return new Mapping(file.lend(number -> map(0, byteSize, MAP_SHARED, number)), byteSize);
    }

    /** Maps zeroed private pages. */
    public static Mapping anonymous(long byteSize) {
        return new Mapping(map(0, byteSize, MAP_PRIVATE | MAP_ANONYMOUS, -1), byteSize);
    }

    /**
     * Maps zeroed private huge pages, or throws an {@link OsException}. The size must be a multiple of theirs. A control group that
     * allows none lets the mapping succeed and kills at the first touch, so every page is touched here.
     */
    public static Mapping huge(long byteSize) {
        return new Mapping(map(0, byteSize, MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1), byteSize).proven();
    }

    /** Has the kernel write to every page of this zeroed mapping, since it gets an error where a thread would get {@code SIGBUS}. */
    Mapping proven() {
        for (long offset = 0; offset < segment.byteSize(); offset += Linux.pageSize()) {
            long result = Syscall.GETRANDOM.call(segment.address() + offset, 1, 0);
            if (result < 0) {
                close();
                throw new OsException("touching a page", (int) -result);
            }
            segment.set(JAVA_BYTE, offset, (byte) 0);
        }
        return this;
    }

    /** Throws an {@link OsException} unless the kernel would grant so many bytes of private pages. */
    public static void checkRoom(long byteSize) {
        Syscall.MUNMAP.call(Syscall.MMAP.check(map(0, byteSize, MAP_PRIVATE | MAP_ANONYMOUS, -1)), byteSize);
    }

    static long map(long address, long byteSize, int flags, int file) {
        return map(address, byteSize, true, flags, file);
    }

    static long map(long address, long byteSize, boolean writable, int flags, int file) {
        return Syscall.MMAP.call(address, byteSize, PROT_READ | (writable ? PROT_WRITE : 0), flags, file, 0);
    }

    /** Returns the mapped bytes. */
    public MemorySegment segment() {
        return segment;
    }

    /** Leaves these pages out of any child process ({@code MADV_DONTFORK}). */
    public synchronized void excludeFromFork() {
        Syscall.MADVISE.check(advise(0, MADV_DONTFORK));
    }

    /**
     * Frees the pages of a shared mapping from a page boundary to its end, even though other processes still map
     * them. They read as zero afterwards. If the system declines, the pages go with their last mapping instead.
     */
    public synchronized void discardFrom(long byteOffset) {
        advise(byteOffset, MADV_REMOVE);
    }

    private long advise(long byteOffset, int advice) {
        if (!arena.scope().isAlive()) {
            throw new IllegalStateException("the mapping is closed");
        }
        MemorySegment range = segment.asSlice(byteOffset);
        return Syscall.MADVISE.call(range.address(), range.byteSize(), advice);
    }

    /** Unmaps the pages, once no system call is using them. Closing again does nothing. */
    @Override
    public synchronized void close() {
        while (arena.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException heldByACall) {
                LockSupport.parkNanos(50_000);
            }
        }
    }
}
