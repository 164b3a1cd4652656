package io.jfabric;

import java.time.Duration;

/**
 * Where operations end ({@code fid_cq}). Several endpoints may share a queue.
 *
 * <p>It never loses an entry: it grows. Once it holds 262,144 unread entries, or its first size if that is more, its
 * endpoints refuse posts and take in no messages until some have been read.
 *
 * {@snippet :
 * completions.await(done -> IO.println(done.context()), 16, Duration.ofSeconds(1));
 * }
 */
public interface CompletionQueue extends AutoCloseable {
    /**
     * Drives the progress of the bound endpoints, and hands over the entries that are ready ({@code fi_cq_read}).
     *
     * @param limit the most entries to hand over; 0 only drives progress
     * @return the number handed over, failures included
     */
    int poll(CompletionHandler handler, int limit);

    /**
     * Polls until there is at least one entry ({@code fi_cq_sread}). It spins briefly, and then sleeps; a virtual
     * thread gives up its carrier.
     *
     * @param limit the most entries to hand over, at least 1
     * @param timeout the longest wait; zero or less does not wait
     * @return the number handed over, which is 0 after a time-out or a {@link #signal()}
     * @throws InterruptedException if the thread is interrupted while there is no entry
     */
    int await(CompletionHandler handler, int limit, Duration timeout) throws InterruptedException;

    /**
     * Opens a wait object, with which a thread can wait for this queue in a {@link java.nio.channels.Selector}.
     *
     * @throws FabricException with {@link Errno#ENOSYS} if the provider has none, or another if the system refuses
     */
    default WaitObject openWaitObject() {
        throw new FabricException(Errno.ENOSYS, "this provider has no wait objects; wait with await");
    }

    /** Ends the current waits or, if there is none, the next. Any thread may call this at either threading level. */
    void signal();

    /** Closes this queue, after any endpoints that are still bound to it. Unread entries are dropped. */
    @Override
    void close();
}
