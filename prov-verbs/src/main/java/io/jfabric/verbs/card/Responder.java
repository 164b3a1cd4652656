package io.jfabric.verbs.card;

import org.jspecify.annotations.Nullable;

/** The receiving end of a connection. It posts nothing, and takes its buffers from the shared queue. */
final class Responder {
    final VerbsSession session;
    final long queuePair;
    final int lane;
    final int serial;
    final Notice.Terms terms;

    /** When it was stopped. */
    long stoppedAt;

    /** Whether the card has said that it holds no more of its buffers. */
    boolean isFlushed;

    /** Whether the endpoint has read one of its completions since the switchboard last looked. Races on this cost only time. */
    boolean isUsed = true;

    /** The next in its bucket of the {@link ResponderTable}. */
    @Nullable
    Responder next;

    Responder(VerbsSession session, long queuePair, int lane, int serial, Notice.Terms terms) {
        this.session = session;
        this.queuePair = queuePair;
        this.lane = lane;
        this.serial = serial;
        this.terms = terms;
    }
}
