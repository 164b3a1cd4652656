package io.jfabric.standin;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Makes a system call fail with {@code EPERM} in every thread of this process, as a container's profile does. */
@SuppressWarnings("restricted")
public enum Seccomp {
    PROCESS_VM_READV(310, 270),
    MEMBARRIER(324, 283),
    MEMFD_CREATE(319, 279),
    SOCKET(41, 198);

    private static final boolean IS_X86 = System.getProperty("os.arch").equals("amd64");
    private static final long PR_SET_NO_NEW_PRIVS = 38;
    private static final long SET_MODE_FILTER = 1;
    private static final long ALL_THREADS = 1;

    private final long number;

    Seccomp(int onX86, int onArm) {
        number = System.getProperty("os.arch").equals("amd64") ? onX86 : onArm;
    }

    /** Denies a call, and then runs another main class with the remaining arguments. */
    public static void main(String[] arguments) throws ReflectiveOperationException {
        valueOf(arguments[0]).deny();
        Method main = Class.forName(arguments[1]).getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) Arrays.copyOfRange(arguments, 2, arguments.length));
    }

    /** Returns what denies the call in a process whose command ends with its main class. */
    public Consumer<ProcessBuilder> fromTheStart() {
        return launch -> launch.command().addAll(launch.command().size() - 1, List.of(Seccomp.class.getName(), name()));
    }

    /** Denies the call for good. */
    public void deny() {
        try (Arena arena = Arena.ofConfined()) {
            // Load the call's number; if it is this one, return the error; otherwise allow it.
            MemorySegment filter = arena.allocateFrom(
                    JAVA_LONG, 0x20, 0x15 | 1L << 24 | number << 32, 0x06 | 0x50001L << 32, 0x06 | 0x7fff0000L << 32);
            assertEquals(0, call(IS_X86 ? 157 : 167, PR_SET_NO_NEW_PRIVS, 1, 0));
            assertEquals(
                    0,
                    call(
                            IS_X86 ? 317 : 277,
                            SET_MODE_FILTER,
                            ALL_THREADS,
                            arena.allocateFrom(JAVA_LONG, 4, filter.address()).address()));
        }
    }

    private static long call(long call, long a, long b, long c) {
        Linker linker = Linker.nativeLinker();
        try {
            return (long) linker.downcallHandle(
                            linker.defaultLookup().findOrThrow("syscall"),
                            FunctionDescriptor.of(
                                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                            Linker.Option.firstVariadicArg(1))
                    .invokeExact(call, a, b, c, 0L, 0L);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
