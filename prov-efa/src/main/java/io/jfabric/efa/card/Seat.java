package io.jfabric.efa.card;

import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Device;
import io.jfabric.verbs.ReceiveQueue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's place on a queue pair.
 *
 * <p>A card has few queue pairs, so two endpoints of a domain may share one. Their connection ids then have the top bit set, which no
 * queue key has, and their place in the lowest bit. The rest is the queue key. A packet to such an endpoint names the place in its
 * immediate value, which leaves no room for the data of a write.
 *
 * @param wakeDescriptors the card's interrupts, if it has them
 * @param mailbox where the completions come from, if the queue pair is shared
 */
record Seat(
        QueuePair queuePair,
        Identity identity,
        SendQueue sends,
        ReceiveQueue.Returns returns,
        List<Integer> wakeDescriptors,
        Mailboxes.@Nullable Mailbox mailbox) {
    /** The length of a notice that an endpoint has closed: four zeros, with which no packet starts, and its connection id. */
    static final int NOTICE_BYTES = 8;

    private static final int SHARED = Integer.MIN_VALUE;

    /** Tells whether a connection id is that of an endpoint which may share its queue pair. */
    static boolean isShared(int connectionId) {
        return (connectionId & SHARED) != 0;
    }

    static int randomSharedKey() {
        return Math.max(2, Identity.randomConnectionId() & ~1);
    }

    static int connectionId(int key, int place) {
        return SHARED | key | place;
    }

    static int keyOf(int connectionId) {
        return isShared(connectionId) ? connectionId & ~(SHARED | 1) : connectionId;
    }

    /** Returns the place in a connection id, an immediate value or a request's id. */
    static int placeOf(long word) {
        return (int) word & 1;
    }

    /** Fills a batch with this endpoint's completions, and returns their number. */
    int read(Completions.Entry[] batch) {
        return mailbox == null ? queuePair.completions.read(batch) : mailbox.read(batch);
    }

    /** See {@link Device#prepareToSleep()}. */
    long prepareToSleep() {
        return mailbox == null ? queuePair.completions.prepareToSleep() : mailbox.prepareToSleep();
    }
}
