package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.function.Function;

/**
 * A function of a C library, whose arguments and result are all integers or pointers. Both processors pass those in
 * registers, so one signature serves; the caller narrows a result that is an {@code int}.
 *
 * <p>Nothing checks the pointers. A wrong one crashes the JVM.
 */
@SuppressWarnings("restricted")
public final class Routine {
    private static final FunctionDescriptor SIGNATURE =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final long RTLD_DEFAULT = 0;

    /** Linked on first use, since a machine without the library never needs them. */
    private static final class Handles {
        static final MethodHandle PLAIN = Linker.nativeLinker().downcallHandle(SIGNATURE);

        static final MethodHandle WITH_ERRNO = Linker.nativeLinker()
                .downcallHandle(SIGNATURE.appendArgumentLayouts(JAVA_LONG), Linker.Option.captureCallState("errno"));
    }

    private final String name;
    private final MemorySegment entry;

    private Routine(String name, MemorySegment entry) {
        this.name = name;
        this.entry = entry;
    }

    /** Loads a library for good, and returns what finds its functions; or nothing if it cannot be loaded. */
    public static Optional<Function<String, Optional<Routine>>> library(String file) {
        try {
            SymbolLookup symbols = SymbolLookup.libraryLookup(file, Arena.global());
            return Optional.of(name -> symbols.find(name).map(entry -> new Routine(name, entry)));
        } catch (IllegalArgumentException notThere) {
            return Optional.empty();
        }
    }

    /** Returns the C library's own function of a name. */
    public static Routine ofLibc(String name) {
        return new Routine(name, Linker.nativeLinker().defaultLookup().findOrThrow(name));
    }

    /**
     * Returns the function that a library would call by a name. A preloaded library, such as another allocator, comes before the C library.
     */
    public static Routine ofProcess(String name) {
        try (Arena arena = Arena.ofConfined()) {
            return new Routine(
                    name,
                    MemorySegment.ofAddress(ofLibc("dlsym")
                            .create(RTLD_DEFAULT, arena.allocateFrom(name).address(), 0, 0)));
        }
    }

    /** Returns the function to which a field of a C structure points. Calling a null one throws. */
    public static Routine at(long field) {
        return new Routine("a function", MemorySegment.ofAddress(Window.get(field)));
    }

    /** Calls a function of one argument, without allocating. */
    public long call(long a) {
        return call(a, 0, 0, 0);
    }

    /** Calls a function of up to four arguments, without allocating. */
    public long call(long a, long b, long c, long d) {
        return call(a, b, c, d, 0);
    }

    /** Calls a function of five arguments. */
    public long call(long a, long b, long c, long d, long e) {
        try {
            return (long) Handles.PLAIN.invokeExact(entry, a, b, c, d, e);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Calls a function that returns 0 or an error number, and throws an {@link OsException} for the latter. */
    public void require(long a, long b, long c, long d) {
        int error = (int) call(a, b, c, d);
        if (error != 0) {
            throw new OsException(name, Math.abs(error));
        }
    }

    /**
     * Calls a function that returns a pointer, and throws an {@link OsException} with {@code errno} if that is null.
     */
    public long create(long a, long b, long c, long d) {
        return create(a, b, c, d, 0, 0);
    }

    /** Calls such a function of up to six arguments. */
    public long create(long a, long b, long c, long d, long e, long f) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Libc.CALL_STATE);
            long pointer = (long) Handles.WITH_ERRNO.invokeExact(entry, state, a, b, c, d, e, f);
            if (pointer == 0) {
                throw new OsException(name, state.get(JAVA_INT, Libc.ERRNO_OFFSET));
            }
            return pointer;
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
