package io.jfabric.runtime;

import io.jfabric.FabricException;
import io.jfabric.runtime.collective.Activity;
import java.util.Arrays;
import java.util.List;

/**
 * A send, a receive or a collective that has been started ({@code MPI_Request}). It owns its buffers until it has ended. It moves on
 * only while this rank is in a call of one of its communicators or requests.
 */
public interface PendingRequest {
    /**
     * Waits for the end ({@code MPI_Wait}).
     *
     * @return what a receive has got, or else an empty status
     * @throws FabricException if the request has failed
     */
    Status await();

    /** Moves all requests on, and tells whether this one has ended ({@code MPI_Test}). If it has, {@link #await} returns at once. */
    boolean test();

    /** Ends a receive that no message has matched, and tells whether it has done so. {@link #await} then throws {@code ECANCELED}. */
    boolean cancel();

    /** Waits for all of some requests, and then throws the first failure, if any ({@code MPI_Waitall}). */
    static void awaitAll(PendingRequest... requests) {
        awaitAll(Arrays.asList(requests));
    }

    /** Waits for all of a list of requests. */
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
     * Waits for one of some requests to end, and returns its index ({@code MPI_Waitany}). Its {@link #await} then gives the outcome. Requests
     * that have been awaited or returned before are passed over, and the result is -1 if there are no others.
     */
    static int awaitAny(PendingRequest... requests) {
        return awaitAny(Arrays.asList(requests));
    }

    /** Waits for one of a list of requests. */
    static int awaitAny(List<? extends PendingRequest> requests) {
        return Activity.awaitAny(requests);
    }
}
