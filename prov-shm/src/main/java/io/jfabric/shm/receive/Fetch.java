package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Operation;
import io.jfabric.provider.RendezvousRequest;
import io.jfabric.shm.layout.RendezvousPayload;
import org.jspecify.annotations.Nullable;

/** A rendezvous message, from its rendezvous request until its receive ends. Its fetcher reuses it. */
final class Fetch extends RendezvousRequest {
    final int id;
    final RendezvousPayload message = new RendezvousPayload();

    /** The receive that has matched, if one has. */
    @Nullable
    Operation receive;

    /** How much of the message fits the receive. */
    long end;

    /** How much of that has arrived. */
    long position;

    boolean streaming;

    /** Whether this fetch's time tells the chooser something: it had the choice of both paths. */
    boolean timed;

    long startNanos;

    /** What the receive's buffer threw. The rest of a stream is read, and dropped. */
    @Nullable
    Failure failure;

    /** The next that has matched. */
    @Nullable
    Fetch next;

    private final Fetcher fetcher;

    Fetch(Fetcher fetcher, int id) {
        this.fetcher = fetcher;
        this.id = id;
    }

    @Override
    public void accept(Operation matched) {
        receive = matched;
        end = Math.min(message.size(), matched.buffers.byteSize());
        position = 0;
        timed = false;
        fetcher.matched(this);
    }

    IoCursor target() {
        return requireNonNull(receive).buffers;
    }
}
