package io.jfabric.verbs.card;

import org.jspecify.annotations.Nullable;

/** Finds the receiving end that a completion names. The endpoint's thread has this to itself, so it needs no lock once it has seen an end. */
final class InboundTable {
    private static final int BUCKETS = 1024;

    private final @Nullable Inbound[] buckets = new Inbound[BUCKETS];
    private final Switchboard switchboard;

    InboundTable(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    @Nullable
    Inbound find(int number) {
        int bucket = number & (BUCKETS - 1);
        for (Inbound known = buckets[bucket]; known != null; known = known.next) {
            if (known.terms.queuePair() == number) {
                return known;
            }
        }
        Inbound fresh = switchboard.inboundOf(number);
        if (fresh != null) {
            fresh.next = buckets[bucket];
            buckets[bucket] = fresh;
        }
        return fresh;
    }

    void remove(Inbound gone) {
        int bucket = gone.terms.queuePair() & (BUCKETS - 1);
        if (gone.equals(buckets[bucket])) {
            buckets[bucket] = gone.next;
        }
        for (Inbound known = buckets[bucket]; known != null; known = known.next) {
            known.next = gone.equals(known.next) ? gone.next : known.next;
        }
    }
}
