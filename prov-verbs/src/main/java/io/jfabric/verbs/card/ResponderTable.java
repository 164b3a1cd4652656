package io.jfabric.verbs.card;

import org.jspecify.annotations.Nullable;

/** Finds the responder that a completion names. The endpoint's thread has this to itself, so it needs no lock once it has seen an end. */
final class ResponderTable {
    private static final int BUCKETS = 1024;

    private final @Nullable Responder[] buckets = new Responder[BUCKETS];
    private final Switchboard switchboard;

    ResponderTable(Switchboard switchboard) {
        this.switchboard = switchboard;
    }

    @Nullable
    Responder find(int number) {
        int bucket = number & (BUCKETS - 1);
        for (Responder known = buckets[bucket]; known != null; known = known.next) {
            if (known.terms.queuePair() == number) {
                return known;
            }
        }
        Responder fresh = switchboard.responderOf(number);
        if (fresh != null) {
            fresh.next = buckets[bucket];
            buckets[bucket] = fresh;
        }
        return fresh;
    }

    void remove(Responder gone) {
        int bucket = gone.terms.queuePair() & (BUCKETS - 1);
        if (gone.equals(buckets[bucket])) {
            buckets[bucket] = gone.next;
        }
        for (Responder known = buckets[bucket]; known != null; known = known.next) {
            known.next = gone.equals(known.next) ? gone.next : known.next;
        }
    }
}
