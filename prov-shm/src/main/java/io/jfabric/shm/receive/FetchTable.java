package io.jfabric.shm.receive;

import io.jfabric.shm.ring.ProtocolViolation;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One link's fetches, by their ids. */
final class FetchTable {
    private final Fetcher fetcher;
    private @Nullable Fetch[] byId = {};

    FetchTable(Fetcher fetcher) {
        this.fetcher = fetcher;
    }

    /** Returns the fetch for a new request. */
    Fetch vacant(int id) {
        if (id >= byId.length) {
            byId = Arrays.copyOf(byId, 2 * id + 1);
        }
        Fetch fetch = byId[id];
        if (fetch == null) {
            fetch = new Fetch(fetcher, id);
            byId[id] = fetch;
        } else if (fetch.open) {
            throw new ProtocolViolation("a rendezvous request has the id of one that has not ended");
        }
        return fetch;
    }

    /** Returns the fetch that a record of a stream names, which may have ended since. */
    Fetch named(int id) {
        Fetch fetch = id >= 0 && id < byId.length ? byId[id] : null;
        if (fetch == null) {
            throw new ProtocolViolation("a record names a stream that was not asked for");
        }
        return fetch;
    }

    void forEach(Consumer<Fetch> action) {
        Arrays.stream(byId).filter(Objects::nonNull).forEach(action);
    }
}
