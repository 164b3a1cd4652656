package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The lock of one rank's part of a window. That rank's library grants it in the order of the requests, whatever its
 * application does. Requests, grants and releases are empty messages, whose tags say which they are.
 */
final class Locks extends Activity {
    static final int SHARED = 0;
    static final int EXCLUSIVE = 1;
    static final int RELEASE = 2;

    private static final int REQUEST_BITS = 3;
    private static final int GRANT = 4;

    private final Team team;
    private final Queue<Request> queue = new ArrayDeque<>();
    private long listening;
    private int holders;
    private boolean isExclusive;
    private boolean isClosed;

    /** A rank of the team that waits. */
    private record Request(int rank, boolean isExclusive) {}

    /** A thread's wait for a grant. */
    private final class Claim extends Activity {
        private final int rank;

        Claim(int rank) {
            super(Locks.this.messenger);
            this.rank = rank;
        }

        @Override
        void failed(FailedCompletion failure, int partner) {
            pending++; // so that it never counts as granted
            messenger.giveUpSoon(failure, partner);
        }

        /** Any rank that has gone may have held the lock. */
        @Override
        void check() {
            for (int i = 0; i < team.members.length && messenger.isUsable(); i++) {
                if (messenger.departures.hasGone(team.members[i])) {
                    messenger.giveUpAfter(
                            Errno.ECONNRESET, "rank " + team.members[i] + " has died or left the job", null);
                }
            }
        }

        @Override
        String describe() {
            return "for the lock of rank " + team.members[rank] + "'s window";
        }
    }

    Locks(Messenger messenger, Team team) {
        super(messenger);
        this.team = team;
    }

    long tagFor(int rank, int word) {
        return Tags.ofLock(team.contexts[rank], word);
    }

    void listen() {
        listening = messenger.receive(this, Messenger.ANYONE, 0, tagFor(team.rank, 0), REQUEST_BITS, Memory.NONE, 0, 0);
    }

    /** Waits until this rank has another's lock. */
    void acquire(int rank, int mode) {
        Claim claim = messenger.open(new Claim(rank));
        var _ = messenger.receive(claim, team.members[rank], 0, tagFor(team.rank, GRANT), 0, Memory.NONE, 0, 0);
        boolean _ = messenger.send(claim, team.members[rank], tagFor(rank, mode), Memory.NONE, 0, 0);
        messenger.waits.await(claim);
        messenger.close(claim);
    }

    @Override
    void ended(Completion done) {
        int word = (int) done.tag() & REQUEST_BITS;
        if (word == RELEASE) {
            holders--;
        } else {
            queue.add(new Request(team.rankOf(requireNonNull(done.source()).index()), word == EXCLUSIVE));
        }
        messenger.schedule(this);
    }

    @Override
    void resume() {
        for (Request next;
                (next = queue.peek()) != null && (holders == 0 || !(isExclusive || next.isExclusive));
                queue.remove()) {
            holders++;
            isExclusive = next.isExclusive;
            boolean _ = messenger.send(
                    messenger.control.mail, team.members[next.rank], tagFor(next.rank, GRANT), Memory.NONE, 0, 0);
        }
        if (!isClosed) {
            listen();
        }
    }

    @Override
    void failed(FailedCompletion failure, int partner) {
        if (!isClosed) {
            messenger.schedule(this);
        }
    }

    /** Stops serving, once no rank needs the lock any more. */
    void close() {
        isClosed = true;
        boolean _ = messenger.endpoint.cancel(listening);
        messenger.waits.await(this);
        messenger.close(this);
    }
}
