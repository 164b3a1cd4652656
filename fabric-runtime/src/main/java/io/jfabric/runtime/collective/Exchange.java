package io.jfabric.runtime.collective;

import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one rank's collectives, on an endpoint that carries nothing else.
 *
 * <p>A tag is the signature of the sender's call, above the receiver's rank. A pair's messages arrive in order, so a
 * partner's message that waits while a receive from that partner does too shows that their calls differ.
 *
 * <p>A rank that gives up tells its partners and closes
 * its endpoint. That frees its buffers, and fails whoever waits for it.
 */
public final class Exchange implements CompletionHandler {
    /** A notice has this bit, the ordinal of its {@link Cause} above bit 32, and the rank at fault below. */
    private static final long NOTICE = Long.MIN_VALUE;

    private static final int POLLS_BEFORE_YIELDING = 64;
    private static final int POLLS_BEFORE_SLEEPING = 4096;
    private static final Duration CHECK_PERIOD = Duration.ofMillis(200);

    private enum Cause {
        GONE(Errno.ECONNRESET, "has died or left the job"),
        DIFFERS(
                Errno.EINVAL,
                "and a partner are in different collectives, or have given different counts, types, roots or reductions"),
        INTERRUPTED(Errno.ECANCELED, "was interrupted"),
        BROKEN(Errno.EREMOTEIO, "has failed");

        final Errno errno;
        final String text;

        Cause(Errno errno, String text) {
            this.errno = errno;
            this.text = text;
        }
    }

    public final int rank;
    public final int size;
    private final Endpoint endpoint;
    private final CompletionQueue completions;
    private final List<Peer> peers;
    private final long injectSize;
    private final BitSet partners = new BitSet();

    /** The ranks for which this step has posted receives: a window of them, or the children in a tree. */
    private final int[] awaited = new int[Integer.SIZE];

    private int awaitedCount;
    private long signature;
    private int pending;
    private @Nullable FabricException failure;

    /** Takes over an endpoint, whose sends must complete only when they need nothing more from this process. */
    public Exchange(int rank, Endpoint endpoint, CompletionQueue completions, List<Peer> peers, Info info) {
        this.rank = rank;
        // On a network, an inject may still need progress after the collective has returned.
        injectSize = info.has(Capability.REMOTE_COMM) ? -1 : info.limit(Limit.TAGGED_INJECT_SIZE);
        this.size = peers.size();
        this.endpoint = endpoint;
        this.completions = completions;
        this.peers = peers;
    }

    /** Starts a collective, which all ranks must describe with the same number. */
    public void begin(long description) {
        if (failure != null) {
            throw new FabricException(
                    failure.errno(), "an earlier collective has failed: " + failure.getMessage(), failure);
        }
        signature = (description * 0x9E3779B97F4A7C15L) >>> (Integer.SIZE + 1) << Integer.SIZE;
    }

    /** Returns the rank that is some steps further round the ring; or back, if they are negative. One lap at most. */
    int after(int steps) {
        int other = rank + steps;
        return other < 0 ? other + size : other < size ? other : other - size;
    }

    void send(int to, Memory memory, long offset, long count) {
        partners.set(to);
        if (count <= injectSize && endpoint.tryInjectTagged(peers.get(to), signature | to, memory, offset, count)) {
            return;
        }
        pending++;
        while (!endpoint.trySendTagged(peers.get(to), signature | to, memory, offset, count, to)) {
            completions.poll(this, Integer.MAX_VALUE);
        }
    }

    void receive(int from, Memory memory, long offset, long count) {
        pending++;
        awaited[awaitedCount++] = from;
        while (!endpoint.tryReceiveTagged(peers.get(from), signature | rank, memory, offset, count, from)) {
            completions.poll(this, Integer.MAX_VALUE);
        }
    }

    /** Waits for all that has been posted. It soon yields, since the rank that it waits for may need this core. */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on it
    void finish() {
        for (int polls = 0; pending > 0; polls++) {
            if (polls >= POLLS_BEFORE_SLEEPING) {
                sleep();
            } else if (completions.poll(this, pending) == 0 && polls >= POLLS_BEFORE_YIELDING) {
                Thread.yield();
            }
        }
        awaitedCount = 0;
    }

    private void sleep() {
        try {
            if (completions.await(this, pending, CHECK_PERIOD) == 0) {
                checkPartnersAgree();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw giveUp(Cause.INTERRUPTED, rank, e);
        }
    }

    private void checkPartnersAgree() {
        Envelope waiting = new Envelope();
        for (int i = 0; i < awaitedCount; i++) {
            if (endpoint.peek(new Transfer().peer(peers.get(awaited[i])).ignore(-1), waiting)
                    && endpoint.cancel(awaited[i])) {
                throw waiting.tag() < 0 ? passOn(waiting.tag()) : giveUp(Cause.DIFFERS, rank, null);
            }
        }
    }

    @Override
    public void onCompletion(Completion done) {
        pending--;
    }

    @Override
    public void onError(FailedCompletion failed) {
        Envelope notice = new Envelope();
        if (endpoint.peek(new Transfer().tag(NOTICE).ignore(~NOTICE), notice)) {
            throw passOn(notice.tag());
        }
        int partner = (int) (failed.is(CompletionFlag.INJECT) ? failed.tag() : failed.context());
        throw switch (failed.errno()) {
            case ECONNRESET, ECONNREFUSED -> giveUp(Cause.GONE, partner, failed.toException());
            default -> giveUp(Cause.BROKEN, failed.errno() == Errno.EREMOTEIO ? partner : rank, failed.toException());
        };
    }

    /** Gives up after an exception in mid-collective, unless that has been done, and returns the exception. */
    public RuntimeException abort(RuntimeException thrown) {
        if (failure == null) {
            var _ = giveUp(Cause.BROKEN, rank, thrown);
        }
        return thrown;
    }

    private FabricException passOn(long notice) {
        Cause[] causes = Cause.values();
        return giveUp(
                causes[(int) Math.min((notice & ~NOTICE) >>> Integer.SIZE, causes.length - 1)], (int) notice, null);
    }

    @SuppressWarnings("EnumOrdinal") // all ranks run one release
    private FabricException giveUp(Cause cause, int culprit, @Nullable Exception reason) {
        String detail = reason instanceof RuntimeException ? " (" + reason.getMessage() + ")" : "";
        failure = new FabricException(
                cause.errno, "the collective has failed: rank " + culprit + " " + cause.text + detail, reason);
        long notice = NOTICE | (long) cause.ordinal() << Integer.SIZE | culprit;
        try {
            // A partner that a notice does not reach blames this rank instead.
            partners.stream()
                    .forEach(partner -> endpoint.tryInjectTagged(peers.get(partner), notice, Memory.NONE, 0, 0));
        } catch (IllegalStateException closedByAnotherThread) {
            // which tells the partners as well
        }
        endpoint.close();
        return failure;
    }

    /** Returns {@link Endpoint#dump} of the endpoint. */
    public String dump() {
        return endpoint.dump();
    }
}
