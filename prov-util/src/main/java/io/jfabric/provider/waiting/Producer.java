package io.jfabric.provider.waiting;

/** An endpoint, as its queues and counters see it. */
public interface Producer {
    /** Moves pending work forward, and returns a count of it. A closed endpoint has none. */
    int drive();

    /**
     * Sees to it that whatever would give {@link #drive} more to do {@linkplain Waitable#wake wakes} the waiters.
     *
     * @return the most nanoseconds that they may sleep, which is 0 if there is work now
     */
    long prepareToSleep();

    /** Closes the endpoint. */
    void close();
}
