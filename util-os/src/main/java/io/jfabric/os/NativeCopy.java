package io.jfabric.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Copies with the C library's {@code memmove}, which on x86-64 moves whole cache lines without first fetching them. The
 * JVM's own loop fetches each line that it writes, and so is up to three times slower where another core has the line.
 */
public final class NativeCopy {
    /** Below this, glibc uses the same loop as the JVM. */
    private static final long SHORTEST = 2113;

    /** The collector waits for the call, so it is kept short. */
    private static final long LONGEST = 64 << 10;

    private static final class Call {
        /** The segments follow the real arguments, which keeps them open. */
        static final @Nullable MethodHandle MEMMOVE =
                NativeCopy.class.getModule().isNativeAccessEnabled()
                        ? Libc.link(
                                "memmove",
                                FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS),
                                Linker.Option.critical(false))
                        : null;
    }

    private NativeCopy() {}

    /** Does what {@link MemorySegment#copy} does, or returns {@code false} if that is as fast or safer. */
    public static boolean tryCopy(MemorySegment source, long from, MemorySegment target, long to, long count) {
        return count >= SHORTEST && count <= LONGEST && copy(source, from, target, to, count);
    }

    private static boolean copy(MemorySegment source, long from, MemorySegment target, long to, long count) {
        if (!isPlain(source) || !isPlain(target) || target.isReadOnly() || Call.MEMMOVE == null) {
            return false;
        }
        Objects.checkFromIndexSize(from, count, source.byteSize());
        Objects.checkFromIndexSize(to, count, target.byteSize());
        try {
            Call.MEMMOVE.invokeExact(target.address() + to, source.address() + from, count, source, target);
            return true;
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** C would not survive the fault of a mapped file that has shrunk. */
    private static boolean isPlain(MemorySegment segment) {
        return segment.isNative() && !segment.isMapped();
    }
}
