package io.jfabric.core;

import io.jfabric.Completion;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The short path from one sender to the posted receives, whose completions go to {@link MessageSource#tryReceiveNow} or to {@link TransportHost#enqueue}. It is a class,
 * and not an interface, because the compiler then calls it without testing its type.
 */
public abstract class Inlet {
    /** Makes an inlet. Only the endpoint does. */
    protected Inlet() {}

    /**
     * Does what {@link TransportHost#deliver} does, if the sender has the credit and a receive takes the message whole.
     *
     * @return that receive, or {@code null} if nothing has been done
     */
    public abstract @Nullable Completion tryDeliver(
            long flags, long tag, long data, MemorySegment bytes, long offset, int size);
}
