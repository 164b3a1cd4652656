package io.jfabric.runtime.collective;

import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.runtime.Values;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one rank's communicators and collectives, on an endpoint that carries nothing else. Ranks are those of the job here.
 *
 * <p>A rank that gives up tells its partners and closes its endpoint. That frees its buffers, and fails whoever waits for it. A rank
 * that leaves in good order says goodbye to them, by which one that waits for any sender tells that from a death.
 */
public final class Messenger implements CompletionHandler {
    static final int ANYONE = -1;

    private static final int POLLS_BEFORE_YIELDING = 64;
    private static final int POLLS_BEFORE_SLEEPING = 4096;
    private static final int INJECTS_PER_POLL = 256;
    private static final Duration GOODBYE_PATIENCE = Duration.ofSeconds(1);
    private static final Duration CHECK_PERIOD = Duration.ofMillis(200);

    // A context is an activity's slot, the partner plus 1, and the low bits of the length. Slot 0 stands for a watch.
    private static final int SLOT = 40;
    private static final int PARTNER = 20;
    private static final long LOW_BITS = (1 << PARTNER) - 1;

    /** Why a rank has given up. */
    enum Cause {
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

    final int rank;
    final Domain domain;
    final Endpoint endpoint;
    final Combiner combiner = new Combiner();
    final boolean takesDevices;
    private final CompletionQueue completions;
    private final Peer[] peers;
    private final long injectSize;
    private final Transfer transfer = new Transfer();
    private final Envelope envelope = new Envelope();
    private final BitSet partners = new BitSet();
    /** Partners that may not know that they are, since a receive from them has been cancelled. */
    private final BitSet excused = new BitSet();

    private final BitSet watched = new BitSet();
    private final BitSet departed = new BitSet();
    private final BitSet freeSlots = new BitSet();
    private final Deque<Activity> resumable = new ArrayDeque<>();
    private @Nullable Activity[] activities = new Activity[1];
    private int injects;
    private long lastCheck = System.nanoTime();
    private boolean suspects;
    private boolean resumes;
    private @Nullable FabricException failure;
    private volatile boolean closed;

    /** Takes over an endpoint, whose sends must complete only when they need nothing more from this process. */
    public Messenger(int rank, Domain domain, Endpoint endpoint, CompletionQueue completions, List<Peer> peers) {
        if (peers.size() > Tags.MAX_RANKS) {
            throw new FabricException(Errno.EINVAL, "a job may have " + Tags.MAX_RANKS + " ranks, not " + peers.size());
        }
        this.rank = rank;
        this.domain = domain;
        this.endpoint = endpoint;
        this.completions = completions;
        this.peers = peers.toArray(Peer[]::new);
        takesDevices = domain.info().has(Capability.HMEM);
        // On a network, an inject may still need progress after its call has returned.
        injectSize =
                domain.info().has(Capability.REMOTE_COMM) ? -1 : domain.info().limit(Limit.TAGGED_INJECT_SIZE);
    }

    /** Throws if no call can be made any more. */
    void checkUsable() {
        if (closed) {
            throw new IllegalStateException("the job is closed");
        }
        if (failure != null) {
            throw new FabricException(
                    failure.errno(), "an earlier collective has failed: " + failure.getMessage(), failure);
        }
    }

    /** Throws unless some values can be sent, or received into. */
    void checkUsable(Values values, boolean isWritten) {
        Memory memory = values.memory();
        if (!memory.isAlive() || (memory.isDevice() && !takesDevices)) {
            throw new IllegalStateException(
                    memory.isAlive() ? "the job's provider has no HMEM" : "the memory has been closed");
        }
        if (isWritten && memory.isReadOnly()) {
            throw new IllegalArgumentException("the target is read-only");
        }
    }

    void open(Activity activity) {
        if (freeSlots.isEmpty()) {
            freeSlots.set(activities.length, 2 * activities.length);
            activities = Arrays.copyOf(activities, 2 * activities.length);
        }
        activity.slot = freeSlots.nextSetBit(0);
        freeSlots.clear(activity.slot);
        activities[activity.slot] = activity;
    }

    void close(Activity activity) {
        activities[activity.slot] = null;
        freeSlots.set(activity.slot);
    }

    private static long context(int slot, int partner, long length) {
        return (long) slot << SLOT | (partner + 1L) << PARTNER | (length & LOW_BITS);
    }

    static int partnerIn(long context) {
        return (int) ((context >>> PARTNER) & LOW_BITS) - 1;
    }

    /** Tells whether a receive has got as many bytes as it had room for. */
    static boolean isFull(Completion receive) {
        return ((receive.context() ^ receive.byteCount()) & LOW_BITS) == 0;
    }

    void send(Activity owner, int to, long tag, Memory memory, long offset, long count) {
        partners.set(to);
        if (count <= injectSize && endpoint.tryInjectTagged(peers[to], tag, memory, offset, count)) {
            if (++injects % INJECTS_PER_POLL == 0) {
                poll(); // or a rank that only sends would never hear of a failure
            }
            return;
        }
        while (!endpoint.trySendTagged(peers[to], tag, memory, offset, count, context(owner.slot, to, count))) {
            makeRoom();
        }
        owner.pending++;
    }

    /** Posts a receive, and returns its context. */
    long receive(Activity owner, int from, long tag, long ignore, Memory memory, long offset, long count) {
        long context = context(owner.slot, from, count);
        boolean exact = from != ANYONE && ignore == 0;
        while (!(exact
                ? endpoint.tryReceiveTagged(peers[from], tag, memory, offset, count, context)
                : endpoint.tryReceiveTagged(
                        filter(from, tag, ignore).add(memory, offset, count).context(context)))) {
            makeRoom();
        }
        owner.pending++;
        if (from != ANYONE) {
            partners.set(from);
        }
        return context;
    }

    /** Posts a wait for a message, and returns its context. */
    long probe(Activity owner, int from, long tag, long ignore) {
        long context = context(owner.slot, from, 0);
        while (!endpoint.tryProbe(filter(from, tag, ignore).context(context))) {
            makeRoom();
        }
        owner.pending++;
        return context;
    }

    /** Takes note of the sender of a message that a receive for anyone has got. */
    void heard(int sender) {
        partners.set(sender);
    }

    /** Describes a message that waits, in an envelope that is reused; or returns {@code null}. */
    @Nullable
    Envelope peek(int from, long tag, long ignore) {
        return endpoint.peek(filter(from, tag, ignore), envelope) ? envelope : null;
    }

    private Transfer filter(int from, long tag, long ignore) {
        return transfer.clear()
                .peer(from == ANYONE ? null : peers[from])
                .tag(tag)
                .ignore(ignore);
    }

    /** Tells a rank that is waited for which call this one is in, unless there is no room. */
    void inquire(int of, long tag, int sequence) {
        boolean _ = endpoint.tryInjectTagged(filter(of, Tags.INQUIRY | tag, 0).data(Integer.toUnsignedLong(sequence)));
    }

    /** Compares the inquiries that have come with the collectives that are under way, and drops them. */
    void readInquiries() {
        while (endpoint.claim(filter(ANYONE, Tags.INQUIRY, ~Tags.INQUIRY), envelope)) {
            long tag = envelope.tag() & Long.MAX_VALUE;
            int sequence = (int) envelope.data();
            int sender = envelope.source() == null ? ANYONE : envelope.source().index();
            endpoint.discard(envelope);
            for (Activity activity : activities) {
                if (activity instanceof Steps steps) {
                    steps.compare(sender, tag, sequence);
                }
            }
        }
    }

    /** The rank that has no room may itself wait for a non-blocking collective of this one. */
    private void makeRoom() {
        poll();
        if (!resumes) {
            resume();
        }
    }

    private int poll() {
        int count = completions.poll(this, Integer.MAX_VALUE);
        if (suspects) {
            suspects = false;
            partners.stream().forEach(this::watch);
        }
        return count;
    }

    /** Takes one step of a wait that has taken so many. It soon yields, since the rank that it waits for may need this core. */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on it
    void step(int polls) {
        if (failure != null) {
            checkUsable();
        }
        if (!resumable.isEmpty()) {
            resume();
        } else if (polls >= POLLS_BEFORE_SLEEPING || polls < 0) {
            sleep();
        } else if (poll() == 0 && polls >= POLLS_BEFORE_YIELDING) {
            Thread.yield();
        }
    }

    /** Moves everything on without waiting. */
    void progress() {
        checkUsable();
        poll();
        resume();
        checkIfDue();
    }

    private void resume() {
        resumes = true;
        try {
            while (!resumable.isEmpty()) {
                resumable.remove().resume();
            }
        } catch (RuntimeException | Error e) {
            abort(e);
            throw e;
        } finally {
            resumes = false;
        }
    }

    void schedule(Activity activity) {
        resumable.add(activity);
    }

    private void sleep() {
        try {
            if (poll() == 0) {
                completions.await(this, Integer.MAX_VALUE, CHECK_PERIOD);
            }
            checkIfDue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw giveUp(Cause.INTERRUPTED, rank, "", e);
        }
    }

    private void checkIfDue() {
        if (System.nanoTime() - lastCheck >= CHECK_PERIOD.toNanos()) {
            lastCheck = System.nanoTime();
            readInquiries();
            for (Activity activity : activities) {
                if (activity != null && activity.pending > 0) {
                    activity.check();
                }
            }
        }
    }

    /** Sees to it that a rank's end is noticed, and tells whether it has left. If it has died, this rank gives up. */
    boolean watch(int other) {
        if (other != rank
                && !watched.get(other)
                && endpoint.tryReceiveTagged(peers[other], Tags.GOODBYE, Memory.NONE, 0, 0, context(0, other, 0))) {
            watched.set(other);
        }
        return other == rank || departed.get(other);
    }

    @Override
    public void onCompletion(Completion done) {
        Activity owner = activities[(int) (done.context() >>> SLOT)];
        if (owner == null) {
            departed.set(partnerIn(done.context()));
        } else {
            owner.pending--;
            owner.ended(done);
        }
    }

    /** A failed inject does not say whom it was for. A rank that has never been a partner owes no goodbye. */
    @Override
    public void onError(FailedCompletion failed) {
        Activity owner = activities[(int) (failed.context() >>> SLOT)];
        int partner = partnerIn(failed.context());
        if (owner != null) {
            if (partner != ANYONE && failed.errno() == Errno.ECANCELED) {
                excused.set(partner);
            }
            owner.pending--;
            owner.failed(failed, partner);
        } else if (partner == ANYONE && meansGone(failed) && notice() == null) {
            suspects = true;
        } else if (partner == ANYONE || (partners.get(partner) && !excused.get(partner))) {
            throw giveUp(failed, partner);
        } else {
            departed.set(partner);
        }
    }

    static boolean meansGone(FailedCompletion failed) {
        return failed.errno() == Errno.ECONNRESET || failed.errno() == Errno.ECONNREFUSED;
    }

    private @Nullable Envelope notice() {
        return peek(ANYONE, Tags.NOTICE, Tags.NOTICE_DETAILS);
    }

    /** Gives up because of a failure, for the reason that a partner has given if one has. */
    FabricException giveUp(FailedCompletion failed, int partner) {
        Envelope notice = notice();
        if (notice != null) {
            Cause[] causes = Cause.values();
            return giveUp(
                    causes[(int) Math.min((notice.tag() & Tags.NOTICE_DETAILS) >>> Integer.SIZE, causes.length - 1)],
                    (int) notice.tag(),
                    "",
                    null);
        }
        boolean theirs = partner != ANYONE && (meansGone(failed) || failed.errno() == Errno.EREMOTEIO);
        return giveUp(
                meansGone(failed) ? Cause.GONE : Cause.BROKEN,
                theirs ? partner : rank,
                failed.message(),
                failed.toException());
    }

    /** Gives up after an exception in mid-collective, unless that has been done. */
    void abort(Throwable thrown) {
        if (failure == null) {
            var _ = giveUp(Cause.BROKEN, rank, String.valueOf(thrown.getMessage()), thrown);
        }
    }

    @SuppressWarnings("EnumOrdinal") // all ranks run one release
    FabricException giveUp(Cause cause, int culprit, String detail, @Nullable Throwable reason) {
        failure = new FabricException(
                cause.errno,
                "the collective has failed: rank " + culprit + " " + cause.text
                        + (detail.isEmpty() ? "" : " (" + detail + ")"),
                reason);
        tellPartners(
                Tags.NOTICE | (long) cause.ordinal() << Integer.SIZE | culprit,
                Duration.ZERO); // one that is not reached blames this rank instead
        endpoint.close();
        return failure;
    }

    private void tellPartners(long tag, Duration patience) {
        long start = System.nanoTime();
        try {
            partners.stream().forEach(partner -> {
                while (!endpoint.tryInjectTagged(peers[partner], tag, Memory.NONE, 0, 0)
                        && System.nanoTime() - start < patience.toNanos()) {
                    completions.poll(_ -> {}, 1);
                }
            });
        } catch (IllegalStateException | FabricException closedAlready) {
            // which tells the partners as well
        }
    }

    /** Takes word that the job is closing, after this rank has done its part or after an exception. */
    public void leave(boolean inGoodOrder) {
        closed = true;
        if (inGoodOrder) {
            tellPartners(Tags.GOODBYE, GOODBYE_PATIENCE);
        }
    }

    /** Returns {@link Endpoint#dump} of the endpoint, with its tags explained. */
    public String dump() {
        return endpoint.dump(Tags::explain);
    }
}
