package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A request that can be started again and again ({@code MPI_Send_init}, {@code MPI_Recv_init}, {@code MPI_Bcast_init} and so on).
 * One thread at a time may use it.
 *
 * {@snippet :
 * PersistentRequest halo = PersistentRequest.of(() -> world.startSend(Values.of(row, Datatype.DOUBLE), above, 0));
 * for (int step = 0; step < 1000; step++) {
 *     halo.start();
 *     halo.await();
 * }
 * }
 *
 * <p>Until its first start it counts as ended, and {@link PendingRequest#awaitAny} skips it.
 */
public final class PersistentRequest implements PendingRequest {
    private final Supplier<? extends PendingRequest> call;
    private @Nullable PendingRequest latest;

    private PersistentRequest(Supplier<? extends PendingRequest> call) {
        this.call = call;
    }

    /** Returns a request, each start of which makes a call to one of the {@code start} methods. */
    public static PersistentRequest of(Supplier<? extends PendingRequest> call) {
        return new PersistentRequest(requireNonNull(call));
    }

    /**
     * Starts the request ({@code MPI_Start}).
     *
     * @throws IllegalStateException if its last start has not ended
     */
    public void start() {
        if (!test()) {
            throw new IllegalStateException("the request is still under way");
        }
        latest = call.get();
    }

    /** Starts some requests, in order ({@code MPI_Startall}). */
    public static void startAll(List<PersistentRequest> requests) {
        requests.forEach(PersistentRequest::start);
    }

    @Override
    public Status await() {
        return latest == null ? new Status() : latest.await();
    }

    @Override
    public boolean test() {
        return latest == null || latest.test();
    }

    @Override
    public boolean cancel() {
        return latest != null && latest.cancel();
    }

    /** Puts the latest start in the place of each persistent request. */
    static List<PendingRequest> unwrap(List<? extends PendingRequest> requests) {
        List<PendingRequest> all = new ArrayList<>(requests);
        all.replaceAll(
                request -> request instanceof PersistentRequest again && again.latest != null ? again.latest : request);
        return all;
    }
}
