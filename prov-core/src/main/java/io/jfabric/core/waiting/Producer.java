package io.jfabric.core.waiting;

import io.jfabric.CompletionHandler;
import io.jfabric.core.EndpointTransport;
import java.util.List;

/** An endpoint, as its queues and counters see it. */
public interface Producer {
    /** Moves pending work forward, and returns a count of it. A closed endpoint has none. */
    int drive();

    /**
     * Does the same for a queue's poll, and {@linkplain Waitable#noteWork tells} the queue if there was work. While the
     * queue is empty, it may hand up to {@code limit} completions straight to the handler.
     *
     * @return the number of those
     */
    int poll(Waitable queue, CompletionHandler handler, int limit);

    /** See {@link EndpointTransport#wakeDescriptors}. */
    List<Integer> wakeDescriptors();

    /**
     * Sees to it that whatever would give {@link #drive} more to do wakes the waiters.
     *
     * @return the most nanoseconds that they may sleep, which is 0 if there is work now
     */
    long prepareToSleep();

    /** Closes the endpoint. */
    void close();
}
