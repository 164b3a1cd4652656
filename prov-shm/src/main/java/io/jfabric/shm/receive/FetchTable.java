package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.shm.ring.ProtocolViolation;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One link's fetches: all of them by their ids, and a queue of those that the receiver can take forward. */
final class FetchTable {
    private final Fetcher fetcher;
    private @Nullable Fetch[] byId = {};

    // A list, since a receive that joins it must not fail for want of memory.
    private @Nullable Fetch first;
    private @Nullable Fetch last;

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

    /** Appends a fetch to the queue, unless it is there. */
    void enqueue(Fetch fetch) {
        if (fetch.queued) {
            return;
        }
        fetch.queued = true;
        fetch.next = null;
        if (last == null) {
            first = fetch;
        } else {
            last.next = fetch;
        }
        last = fetch;
    }

    @Nullable
    Fetch first() {
        return first;
    }

    void removeFirst() {
        requireNonNull(first).queued = false;
        first = first.next;
        if (first == null) {
            last = null;
        }
    }
}
