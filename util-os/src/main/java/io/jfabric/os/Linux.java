package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;

/** Facts about this process and its machine. */
public final class Linux {
    static final boolean IS_X86 = "amd64".equals(System.getProperty("os.arch"));

    private static final int MAX_CORES = 8192;

    private Linux() {}

    /** Returns why this module cannot work here, with the remedy, or nothing if it can. */
    @SuppressWarnings("restricted")
    public static Optional<String> obstacle() {
        String system = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
        if (!system.equals("Linux on amd64") && !system.equals("Linux on aarch64")) {
            return Optional.of("needs Linux on x86-64 or aarch64, and this is " + system);
        }
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
            return Optional.empty();
        } catch (IllegalCallerException e) {
            Module module = Linux.class.getModule();
            return Optional.of("native access is denied; run java with --enable-native-access="
                    + (module.isNamed() ? module.getName() : "ALL-UNNAMED"));
        }
    }

    /** Returns the size of an ordinary page. */
    public static int pageSize() {
        return Libc.PAGE_SIZE;
    }

    /** Returns the effective user id. */
    public static int userId() {
        return (int) Syscall.GETEUID.require();
    }

    /** Tells whether a user id is also what this process sees for every user that its namespace does not map. */
    public static boolean standsForUnknownUsers(int userId) {
        return userId == UnknownUser.ID;
    }

    private static final class UnknownUser {
        private static final int USUAL = 65534;
        static final long ID = find();

        private static long find() {
            try {
                boolean mapsAll =
                        Files.readString(Path.of("/proc/self/uid_map")).strip().endsWith(" 4294967295");
                return mapsAll
                        ? Long.MAX_VALUE
                        : Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/kernel/overflowuid"))
                                .getFirst());
            } catch (NoSuchFileException noNamespaces) {
                return Long.MAX_VALUE;
            } catch (IOException unknown) {
                return USUAL;
            }
        }
    }

    /** Returns a number from the kernel's secure generator. */
    public static long randomLong() {
        return ByteBuffer.wrap(randomBytes(Long.BYTES)).getLong();
    }

    /** Returns up to 256 bytes from the same, which is as many as always come whole. */
    public static byte[] randomBytes(int count) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(count);
            Syscall.GETRANDOM.require(bytes.address(), count, 0);
            return bytes.toArray(JAVA_BYTE);
        }
    }

    /** Returns the cores on which the calling thread may run. */
    public static BitSet allowedCores() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, MAX_CORES / Long.SIZE);
            Syscall.SCHED_GETAFFINITY.require(0, mask.byteSize(), mask.address());
            return BitSet.valueOf(mask.toArray(JAVA_LONG));
        }
    }

    /** Confines the calling platform thread, and threads that it starts later, to one core. */
    public static void pinCurrentThread(int core) {
        if (core < 0 || core >= MAX_CORES) {
            throw new OsException("sched_setaffinity", OsException.EINVAL);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_LONG, MAX_CORES / Long.SIZE);
            mask.setAtIndex(JAVA_LONG, core / Long.SIZE, 1L << (core % Long.SIZE));
            Syscall.SCHED_SETAFFINITY.require(0, mask.byteSize(), mask.address());
        }
    }
}
