package io.jfabric.fabtests.soak;

import io.jfabric.Address;
import io.jfabric.Completion;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.fabtests.control.TestFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Another worker, and this one's traffic with it, all of which is under this object's monitor. */
final class Neighbour {
    final int id;
    final WorkerEndpoint local;
    final Peer peer;
    volatile boolean isDead;

    private final Notes notes;
    private final MessageTraffic messages;
    private final Accesses accesses;
    private final Tally writes = new Tally();
    private final List<TransferBuffer> buffers = new ArrayList<>();
    private long notesSent;
    private int pending;
    private boolean stopped;
    private boolean retired;

    /** The first thing to have happened that only the neighbour's death can explain. */
    private @Nullable String trouble;

    Neighbour(WorkerEndpoint local, Notes notes, List<String> card, long seed) {
        this.local = local;
        this.notes = notes;
        id = Integer.parseInt(card.get(0));
        Address address = Address.parse(card.get(1));
        local.writes.put(address, writes);
        peer = local.peers.insert(address);
        messages = new MessageTraffic(this, seed);
        accesses = new Accesses(
                this, card.stream().skip(2).map(RemoteRegion::parse).toList());
    }

    TransferBuffer newSlate(int size) {
        buffers.add(new TransferBuffer(local, size));
        return buffers.getLast();
    }

    /** Tries a post, and returns its context or 0. What follows it learns of a failure as {@code null}. */
    long post(LongPredicate attempt, Consumer<@Nullable Completion> onEnd) {
        long context = local.post(attempt, done -> end(done, onEnd));
        pending += context == 0 ? 0 : 1;
        return context;
    }

    private synchronized void end(Completion done, Consumer<@Nullable Completion> onEnd) {
        pending--;
        if (done instanceof FailedCompletion failure) {
            if (failure.errno() != Errno.ECANCELED || !stopped) {
                blame(failure.errno() + ": " + failure.message());
            }
            onEnd.accept(null);
        } else {
            onEnd.accept(done);
        }
    }

    void blame(String what) {
        trouble = trouble == null ? what : trouble;
    }

    /** Posts whatever there is room for, and tells whether there was any. */
    synchronized boolean step(SplittableRandom random) {
        if (trouble != null || retired) {
            return false;
        }
        boolean posted = messages.tryReceive(random);
        if (!stopped) {
            posted |= messages.trySend(random);
            posted |= messages.hasHeard() && accesses.tryNext(random);
            if (posted && notes.trySend(peer, notesSent)) {
                notesSent++;
            }
        }
        return posted;
    }

    synchronized void checkFailuresAreExplained() {
        if (trouble != null && !isDead) {
            throw new TestFailure("worker " + id + " is alive, but worker " + local.id + " has had " + trouble);
        }
    }

    /** Lets go of a dead neighbour, once all operations with it have ended and its last messages have been taken. */
    synchronized boolean tryRetire() {
        if (retired || !isDead || pending > 0 || (trouble == null && !messages.isCancelled())) {
            return false;
        }
        retired = true;
        messages.discardTheRest();
        local.peers.remove(peer);
        local.writes.remove(peer.address());
        buffers.forEach(TransferBuffer::close);
        return true;
    }

    synchronized void stop() {
        stopped = true;
    }

    synchronized void cancelReceives() {
        messages.cancelReceives();
    }

    /** Returns one word with the number of messages, notes and writes with data that this worker has sent. */
    synchronized String sent() {
        return messages.sent + "," + notesSent + "," + accesses.writesWithData;
    }

    /** The same for what it has received. */
    synchronized String received() {
        return messages.received.complete() + "," + notes.from(id).complete() + "," + writes.complete();
    }
}
