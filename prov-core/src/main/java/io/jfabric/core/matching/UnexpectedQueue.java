package io.jfabric.core.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.Oldest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The messages of one kind, tagged or untagged, that wait for a receive. Each is in several queues at once. */
final class UnexpectedQueue {
    /** The messages in the order of their arrival, in one queue for each value of some parts of their tags and sources. */
    private record Index(long tagMask, long sourceMask, KeyedQueues queues) {
        void add(UnexpectedMessage message) {
            queues.add(message.tag & tagMask, message.source & sourceMask, message.id);
        }
    }

    private final KeyedQueues byArrival = new KeyedQueues();

    /** Each further index is made by the first search that needs it: most programs need only one. */
    private final List<Index> indexes = new ArrayList<>(List.of(new Index(0, 0, byArrival)));

    private UnexpectedMessage[] messages = {};
    private int[] free = {};
    private int freeCount;

    /** Odd, so that no ticket is 0. */
    private int claims = System.identityHashCode(this) | 1;

    UnexpectedMessage add(DefaultPeerState sender, long flags, long tag, long data, long size, long arrival) {
        if (freeCount == 0) {
            grow();
        }
        UnexpectedMessage message = messages[free[--freeCount]];
        message.source = sender.id();
        message.flags = flags;
        message.tag = tag;
        message.data = data;
        message.size = size;
        message.arrival = arrival;
        message.sender = sender; // last, since a glance then takes it for waiting
        sender.hold();
        for (int i = 0; i < indexes.size(); i++) {
            indexes.get(i).add(message);
        }
        return message;
    }

    /** Moves the newest message to the place that its arrival gives it. */
    void sortIn(UnexpectedMessage message) {
        IntPredicate later = id -> messages[id].arrival > message.arrival;
        for (Index index : indexes) {
            index.queues.moveUp(message.tag & index.tagMask, message.source & index.sourceMask, message.id, later);
        }
    }

    boolean isEmpty() {
        return byArrival.isEmpty();
    }

    /** Returns the oldest message that a receive accepts, or {@code null}. */
    @Nullable
    UnexpectedMessage find(long tag, long ignore, @Nullable DefaultPeerState from) {
        if (isEmpty()) {
            return null;
        }
        int id = ignore == 0 || ignore == -1
                ? index(~ignore, from == null ? 0 : -1)
                        .first(tag & ~ignore, from == null ? DefaultPeerState.ANY : from.id())
                : search(tag, ignore, from);
        return id == KeyedQueues.NONE ? null : messages[id];
    }

    private KeyedQueues index(long tagMask, long sourceMask) {
        for (int i = 0; i < indexes.size(); i++) {
            if (indexes.get(i).tagMask == tagMask && indexes.get(i).sourceMask == sourceMask) {
                return indexes.get(i).queues;
            }
        }
        Index index = new Index(tagMask, sourceMask, new KeyedQueues());
        for (UnexpectedMessage message : inOrder()) {
            index.add(message);
        }
        indexes.add(index);
        return index.queues;
    }

    private int search(long tag, long ignore, @Nullable DefaultPeerState from) {
        int first = byArrival.first(0, DefaultPeerState.ANY);
        int id = first;
        while (id != KeyedQueues.NONE
                && (((messages[id].tag ^ tag) & ~ignore) != 0 || (from != null && from != messages[id].sender))) {
            id = byArrival.after(id, first);
        }
        return id;
    }

    /**
     * Hides a message from receives, and returns a ticket for it that no other endpoint is likely to take for its own.
     */
    long claim(UnexpectedMessage message) {
        unlist(message);
        claims += 2;
        message.ticket = (long) claims << Integer.SIZE | message.id;
        return message.ticket;
    }

    UnexpectedMessage claimed(long ticket) {
        if (!isClaim(ticket)) {
            throw new IllegalArgumentException("the envelope is no claim of this endpoint's, or has been used");
        }
        return messages[(int) ticket];
    }

    boolean isClaim(long ticket) {
        int id = (int) ticket;
        return ticket != 0 && id >= 0 && id < messages.length && messages[id].ticket == ticket;
    }

    private void unlist(UnexpectedMessage message) {
        for (int i = 0; i < indexes.size(); i++) {
            Index index = indexes.get(i);
            index.queues.remove(message.tag & index.tagMask, message.source & index.sourceMask, message.id);
        }
    }

    void remove(UnexpectedMessage message) {
        if (message.ticket == 0) {
            unlist(message);
        }
        message.ticket = 0;
        requireNonNull(message.sender).release();
        message.sender = null;
        message.account = null;
        message.request = null;
        free[freeCount++] = message.id;
    }

    int size() {
        return messages.length - freeCount;
    }

    /** Offers those that have not been claimed, and follows no link. */
    void offerTo(Oldest<UnexpectedMessage> oldest) {
        for (UnexpectedMessage message : messages) {
            if (message.sender != null && message.ticket == 0) {
                oldest.offer(message.arrival, message);
            }
        }
    }

    /** Returns those that have not been claimed, oldest first. */
    private List<UnexpectedMessage> inOrder() {
        List<UnexpectedMessage> all = new ArrayList<>();
        int first = byArrival.first(0, DefaultPeerState.ANY);
        for (int id = first; id != KeyedQueues.NONE; id = byArrival.after(id, first)) {
            all.add(messages[id]);
        }
        return all;
    }

    private void grow() {
        int old = messages.length;
        UnexpectedMessage[] more = Arrays.copyOf(messages, Math.max(16, 2 * old));
        for (int id = old; id < more.length; id++) {
            more[id] = new UnexpectedMessage(id);
        }
        free = new int[more.length];
        messages = more;
        for (int id = more.length - 1; id >= old; id--) {
            free[freeCount++] = id;
        }
    }
}
