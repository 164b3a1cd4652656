package io.jfabric.provider.endpoint;

import io.jfabric.provider.Transport;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Calls a transport's progress in a way that the compiler does not inline.
 *
 * <p>Inlined into an application's loop, progress uses up the compiler's depth of 15 calls before it reaches the
 * accesses to memory at its bottom, which then stay calls. Compiled by itself, it does not.
 */
final class ProgressCall {
    private final MethodHandle progress;

    ProgressCall(Transport transport) {
        try {
            progress = MethodHandles.lookup()
                    .findVirtual(Transport.class, "progress", MethodType.methodType(int.class))
                    .bindTo(transport);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.toString(), e);
        }
    }

    int run() {
        try {
            return (int) progress.invokeExact();
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
