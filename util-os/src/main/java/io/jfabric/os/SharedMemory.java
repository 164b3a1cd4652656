package io.jfabric.os;

import java.lang.foreign.Arena;

/** Memory files ({@code memfd}) whose size is sealed, so that no holder can truncate one under another's mapping. */
public final class SharedMemory {
    private static final int MFD_CLOEXEC = 1;
    private static final int MFD_ALLOW_SEALING = 2;
    private static final int F_ADD_SEALS = 1033;
    private static final int F_GET_SEALS = 1034;
    private static final int F_SEAL_SEAL = 1;
    private static final int F_SEAL_SHRINK = 2;
    private static final int F_SEAL_GROW = 4;
    private static final int SEEK_END = 2;
    private static final int OWNER_READS = 0400;

    private SharedMemory() {}

    /** Makes a zeroed file, whose pages take no memory until they are touched. The name only shows in {@code /proc}. */
    public static Descriptor create(String name, long byteSize) {
        Descriptor file;
        try (Arena arena = Arena.ofConfined()) {
            long label = arena.allocateFrom(name).address();
            file = new Descriptor(Syscall.MEMFD_CREATE.require(label, MFD_CLOEXEC | MFD_ALLOW_SEALING));
        }
        try {
            Syscall.FTRUNCATE.check(file.call(Syscall.FTRUNCATE, byteSize));
            Syscall.FCNTL.check(file.call(Syscall.FCNTL, F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW));
            return file;
        } catch (OsException e) {
            file.close();
            throw e;
        }
    }

    /**
     * Opens a memory file again, for reading only, which needs {@code /proc}. The file's mode then keeps other users
     * from opening it for writing in the same way.
     */
    public static Descriptor reopenReadOnly(Descriptor file) {
        Syscall.FCHMOD.check(file.call(Syscall.FCHMOD, OWNER_READS));
        return new Descriptor(Syscall.OPENAT.check(file.lend(number -> {
            try (Arena arena = Arena.ofConfined()) {
                return Syscall.OPENAT.call(
                        0, arena.allocateFrom("/proc/self/fd/" + number).address(), Descriptor.O_CLOEXEC);
            }
        })));
    }

    /** Returns the size of a file from a peer, or -1 if it is no memory file or could still shrink. */
    public static long sealedSize(Descriptor file) {
        long seals = file.call(Syscall.FCNTL, F_GET_SEALS);
        return seals < 0 || (seals & F_SEAL_SHRINK) == 0 ? -1 : Math.max(-1, file.call(Syscall.LSEEK, 0, SEEK_END));
    }
}
