package io.jfabric.core;

import io.jfabric.Completion;
import org.jspecify.annotations.Nullable;

/** One sender's messages, as the short path of a poll takes them. */
public interface MessageSource {
    /**
     * Offers the next message to its {@link Inlet}, and returns that one's answer. It returns {@code null} if there is no
     * message, or if the next needs {@link EndpointTransport#progress}. Between two calls, the endpoint runs a handler, which
     * may post, poll and close.
     */
    @Nullable
    Completion tryReceiveNow();

    /** Tells whether the last message was the last that there was. This is a hint, which is read without the guard. */
    boolean hasRunDry();
}
