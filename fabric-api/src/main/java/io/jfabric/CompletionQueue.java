package io.jfabric;

import java.time.Duration;

/**
 * The queue in which endpoints report the operations that have ended ({@code fid_cq}). Several endpoints may share a
 * queue. {@link Info#threading()} says which threads may use it.
 *
 * <p>The queue grows as needed, so it never loses an entry. It counts as full once it holds 262,144 unread entries, or
 * its initial size if that is larger. Its endpoints then refuse posts and take in no messages until some entries have
 * been read.
 *
 * {@snippet :
 * completions.await(done -> IO.println(done.context()), 16, Duration.ofSeconds(1));
 * }
 */
public interface CompletionQueue extends AutoCloseable {
    /**
     * Drives the progress of the bound endpoints, and passes the entries that are ready to the handler
     * ({@code fi_cq_read}). It does not wait for an entry.
     *
     * @param limit the most entries to pass to the handler; 0 only drives progress
     * @return the number of entries handled, failures included
     */
    int poll(CompletionHandler handler, int limit);

    /**
     * Polls until there is at least one entry ({@code fi_cq_sread}). It spins briefly, and then sleeps; a virtual
     * thread gives up its carrier.
     *
     * @param limit the most entries to pass to the handler, at least 1
     * @param timeout the longest wait; zero or less does not wait
     * @return the number of entries handled, which is 0 after a time-out or a {@link #signal()}
     * @throws InterruptedException if the thread is interrupted while there is no entry
     */
    int await(CompletionHandler handler, int limit, Duration timeout) throws InterruptedException;

    /**
     * Opens a wait object, with which a thread can wait for this queue in a {@link java.nio.channels.Selector}.
     *
     * @throws FabricException if the operating system refuses
     */
    WaitObject openWaitObject();

    /**
     * Wakes the threads that are waiting in {@link #await}. If none is waiting, the next wait ends at once. Any thread
     * may call this, even under {@link Threading#DOMAIN}.
     */
    void signal();

    /**
     * Closes any endpoints that are still bound to this queue, and then the queue itself. Unread entries are dropped.
     */
    @Override
    void close();
}
