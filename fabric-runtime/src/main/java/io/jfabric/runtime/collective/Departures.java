package io.jfabric.runtime.collective;

import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Knows which ranks have gone. A rank that closes the job says goodbye to those that it has sent something, by which
 * they tell that from a death. The end of any other is found out by a receive that is directed at it, and never matches.
 */
final class Departures extends Activity {
    private static final long GOODBYE_NANOS = 2_000_000_000;
    private static final long PAUSE_NANOS = 100_000;

    /** The ranks whose messages have been received, and which therefore owe a goodbye. */
    final BitSet senders = new BitSet();

    private final BitSet watched = new BitSet();
    private final BitSet gone = new BitSet();

    /** The digests that have come with the goodbyes. */
    private final Map<Integer, Long> goodbyes = new TreeMap<>();

    private boolean hasLostInject;

    Departures(Messenger messenger) {
        super(messenger);
    }

    /** Returns the other ranks that may wait for this one. */
    BitSet acquaintances() {
        BitSet all = (BitSet) messenger.partners.clone();
        all.or(senders);
        all.andNot(gone);
        all.clear(messenger.rank);
        return all;
    }

    /** Sees to it that a rank's end is noticed, and tells whether it has been. This rank itself never ends. */
    boolean hasGone(int other) {
        if (other != messenger.rank && !gone.get(other) && !watched.get(other)) {
            if (slot == 0) {
                messenger.open(this);
            }
            watched.set(other);
            var _ = messenger.receive(this, other, 0, Tags.WATCH, 0, Memory.NONE, 0, 0);
        }
        return gone.get(other);
    }

    /** Tells whether a team has other members, and all of those have left. If one has died, this rank gives up. */
    boolean haveAllLeft(Team team) {
        boolean allLeft = team.members.length > 1;
        for (int i = 0; i < team.members.length && messenger.isUsable(); i++) {
            allLeft &= i == team.rank || hasGone(team.members[i]);
            giveUpIfDead(team.members[i]);
        }
        return allLeft && messenger.isUsable();
    }

    private void giveUpIfDead(int other) {
        if (gone.get(other) && senders.get(other) && !goodbyes.containsKey(other)) {
            messenger.drain();
            if (!goodbyes.containsKey(other)) {
                messenger.giveUpAfter(Errno.ECONNRESET, "rank " + other + " has died or left the job", null);
            }
        }
    }

    void saidGoodbye(int other, long digest) {
        gone.set(other);
        goodbyes.put(other, digest);
    }

    @Override
    void failed(FailedCompletion failure, int partner) {
        gone.set(partner);
        if (hasLostInject) {
            messenger.schedule(this);
        }
    }

    /** Takes the failure of an inject, which does not say whom it was for; or word of completed sends that have not arrived. */
    void sendsWereLost(FailedCompletion failure) {
        if (failure.source() == null && Messenger.meansGone(failure)) {
            hasLostInject = true;
            messenger.schedule(this);
        } else if (failure.source() == null
                || !goodbyes.containsKey(failure.source().index())) {
            messenger.giveUpSoon(
                    failure,
                    failure.source() == null
                            ? Messenger.ANYONE
                            : failure.source().index());
        }
    }

    @Override
    void resume() {
        messenger.partners.stream()
                .filter(partner -> messenger.isUsable() && hasGone(partner))
                .forEach(this::giveUpIfDead);
    }

    @Override
    boolean isInternal() {
        return true;
    }

    /**
     * Says goodbye, and then compares this rank's collective calls with those of its neighbours that have left. Each
     * waits for its goodbyes to arrive before it looks, so of two neighbours at least one has the other's.
     */
    void leave() {
        long[] digests = messenger.log.digests;
        IntStream.range(0, digests.length).filter(other -> digests[other] != 0).forEach(messenger.partners::set);
        Control.Outbox outbox = messenger.open(new Control.Outbox(messenger));
        acquaintances().stream()
                .forEach(other -> outbox.send(
                        other,
                        messenger.log.writeTo(
                                messenger.control.draft(Control.Kind.GOODBYE).putLong(digests[other]))));
        for (long start = System.nanoTime();
                messenger.isUsable() && !outbox.isOver() && System.nanoTime() - start < GOODBYE_NANOS; ) {
            if (messenger.poll() == 0) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
        messenger.drain();
        goodbyes.forEach((other, digest) -> {
            if (digest != digests[other]) {
                messenger.disagree(other, "one of them has made a call that the other has not");
            }
        });
    }
}
