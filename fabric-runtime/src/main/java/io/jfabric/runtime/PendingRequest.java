package io.jfabric.runtime;

import io.jfabric.FabricException;
import io.jfabric.runtime.collective.Activity;
import java.util.Arrays;
import java.util.List;

/**
 * A send, a receive or a collective that has been started ({@code MPI_Request}). The request owns its buffers until it
 * has ended. It goes on while the rank computes or sleeps. Any thread may wait for it, except that a request which
 * fills memory that is confined to a thread must be ended by that thread.
 *
 * <p>A call that starts a request never waits for another rank. A rank may have 250,000 sends and collectives under way,
 * and 1,000,000 receives. A call beyond that throws a {@link FabricException} with {@code ENOMEM}, and starts nothing.
 */
public interface PendingRequest {
    /**
     * Waits until this request has ended ({@code MPI_Wait}).
     *
     * @return the status of the received message, or an empty status if this request is not a receive
     * @throws FabricException if the request has failed
     */
    Status await();

    /**
     * Drives the progress of all requests, and tells whether this one has ended ({@code MPI_Test}). If it has,
     * {@link #await} returns at once.
     */
    boolean test();

    /**
     * Cancels a receive that no message has matched yet, and tells whether it was cancelled ({@code MPI_Cancel}). If
     * so, {@link #await} throws a {@link FabricException} with {@code ECANCELED}.
     */
    boolean cancel();

    /** Waits for all of the given requests, and then throws the first failure, if any ({@code MPI_Waitall}). */
    static void awaitAll(PendingRequest... requests) {
        awaitAll(Arrays.asList(requests));
    }

    /** Waits for all requests in a list, as {@link #awaitAll(PendingRequest...)} does. */
    static void awaitAll(List<? extends PendingRequest> requests) {
        FabricException first = null;
        for (PendingRequest request : requests) {
            try {
                request.await();
            } catch (FabricException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /**
     * Waits until one of the given requests has ended, and returns its index ({@code MPI_Waitany}). Call {@link #await}
     * on that request to get its outcome. Requests that have already been awaited, or returned by this method, are
     * skipped. If that leaves none, the result is -1.
     */
    static int awaitAny(PendingRequest... requests) {
        return awaitAny(Arrays.asList(requests));
    }

    /** Waits for one request in a list, as {@link #awaitAny(PendingRequest...)} does. */
    static int awaitAny(List<? extends PendingRequest> requests) {
        return Activity.awaitAny(PersistentRequest.unwrap(requests));
    }
}
