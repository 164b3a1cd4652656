package io.jfabric.os;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntSupplier;

/**
 * A call that the JIT compiler cannot see through. Inlined into an application's loop, a transport's progress would use up the compiler's depth of 15 calls before it reached the accesses to memory at its bottom, which would then stay calls.
 */
public final class SeparateCall {
    private static final MethodHandle GET_AS_INT = find();

    /** It is no constant, since the compiler trusts no field of an ordinary object. */
    private final MethodHandle target;

    /** Makes a call of some work. */
    public SeparateCall(IntSupplier work) {
        target = GET_AS_INT.bindTo(work);
    }

    private static MethodHandle find() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(IntSupplier.class, "getAsInt", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }

    /** Does the work, and returns its result. */
    public int call() {
        try {
            return (int) target.invokeExact();
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
