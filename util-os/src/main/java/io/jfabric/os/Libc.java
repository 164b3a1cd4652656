package io.jfabric.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions of the C library that jfabric calls. Loading this class needs native access. */
@SuppressWarnings("restricted")
final class Libc {
    static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    static final long ERRNO_OFFSET = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    private static final FunctionDescriptor SYSCALL_SIGNATURE = FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS);

    /** {@code syscall(number, six arguments, a segment to hold)}, capturing {@code errno}. */
    static final MethodHandle SYSCALL = link(
            "syscall", SYSCALL_SIGNATURE, Linker.Option.firstVariadicArg(1), Linker.Option.captureCallState("errno"));

    /** The same without {@code errno}, whose capture makes a slice that the compiler does not always remove. */
    static final class Plain {
        static final MethodHandle SYSCALL = link("syscall", SYSCALL_SIGNATURE, Linker.Option.firstVariadicArg(1));

        private Plain() {}
    }

    static final int PAGE_SIZE = pageSize();

    private static final int MAX_ERROR_TEXT = 1024;

    private Libc() {}

    static String describe(int errno) {
        try {
            MemorySegment text = (MemorySegment)
                    link("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT)).invokeExact(errno);
            return text.reinterpret(MAX_ERROR_TEXT).getString(0);
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** It ignores its arguments, and a signature that has been linked already costs nothing. */
    private static int pageSize() {
        try {
            return (int) (long) link("getpagesize", SYSCALL_SIGNATURE, Linker.Option.firstVariadicArg(1))
                    .invokeExact(0L, 0L, 0L, 0L, 0L, 0L, 0L, MemorySegment.NULL);
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    static MethodHandle link(String name, FunctionDescriptor signature, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, options);
    }
}
