package io.jfabric.runtime.collective;

import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.Transfer;
import io.jfabric.os.BiasedLock;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one rank's communicators, on an endpoint that carries nothing else. Ranks are those of the job here.
 *
 * <p>One lock guards this object, its parts and all activities. Whichever thread polls handles the ends of all threads'
 * operations. A rank that gives up tells its partners and closes its endpoint, which frees its buffers and fails whoever
 * waits for it.
 */
public final class Messenger implements CompletionHandler {
    /** The operations to one rank that the endpoint must take. */
    public static final int PENDING_SENDS = 1 << 18;

    static final int ANYONE = -1;
    static final long CHECK_MILLIS = 200;

    private static final int MAX_RANKS = 1 << 19;
    private static final int INJECTS_PER_POLL = 256;
    private static final int FIRST_STREAK = 4096;

    // A context is an activity's slot, the partner plus 1, and a number of the activity's own. No activity has slot 0.
    private static final int SLOT = 40;
    private static final int PARTNER = 20;
    private static final long LOW_BITS = (1 << PARTNER) - 1;

    final int rank;
    final Domain domain;
    final Endpoint endpoint;
    final Peer[] peers;
    final BiasedLock lock = new BiasedLock(FIRST_STREAK);
    final Combiner combiner = new Combiner();
    final Merger merger = new Merger();
    final SpareBuffers spares = new SpareBuffers();
    final Buffers buffers;
    final CallLog log;
    final Departures departures;
    final Control control;
    final Waits waits;
    final ProgressThread progressThread;
    final Deadlocks deadlocks;

    /** The ranks that have been sent something. */
    final BitSet partners = new BitSet();

    /** A count of the application's calls, and of the ends of their operations. */
    long events;

    /** A count of the rounds of {@linkplain Activity#check checks}. */
    long checks;

    private final CompletionQueue completions;
    private final long injectSize;
    private final Transfer transfer = new Transfer();

    private final Deque<Activity> resumable = new ArrayDeque<>();
    private @Nullable Activity[] activities = new Activity[1];
    private int[] freeSlots = {};
    private int freeCount;
    private int injects;
    private long lastCheck = System.nanoTime();
    private boolean resumes;
    private @Nullable Runnable verdict;
    private @Nullable FabricException failure;
    private boolean isFailureKnown;
    private boolean isClosed;

    /**
     * Takes over an endpoint, and starts a thread that drives it while the application does not.
     *
     * @param application a queue that drives the application's endpoint, and that has no entries
     * @param isCrowded whether this rank shares its cores with more ranks than they can run at once
     * @param onAbort what ends this process with a code, when another rank has asked for that
     */
    public Messenger(
            int rank,
            Domain domain,
            Endpoint endpoint,
            CompletionQueue completions,
            List<Peer> peers,
            CompletionQueue application,
            boolean isCrowded,
            IntConsumer onAbort) {
        if (peers.size() > MAX_RANKS) {
            throw new FabricException(Errno.EINVAL, "a job may have " + MAX_RANKS + " ranks, not " + peers.size());
        }
        this.rank = rank;
        this.domain = domain;
        this.endpoint = endpoint;
        this.completions = completions;
        this.peers = peers.toArray(Peer[]::new);
        // The failure of an inject does not say whom it was for, which matters where a link can break. And an
        // endpoint with a thread of its own would refuse an inject from confined memory.
        injectSize = domain.info().has(Capability.REMOTE_COMM) || domain.info().progress() == Progress.AUTO
                ? -1
                : domain.info().limit(Limit.TAGGED_INJECT_SIZE);
        buffers = new Buffers(domain.info().has(Capability.HMEM));
        log = new CallLog(peers.size());
        departures = new Departures(this);
        control = new Control(this, onAbort);
        waits = new Waits(this, application, isCrowded);
        deadlocks = new Deadlocks(this);
        progressThread = new ProgressThread(this, completions);
        control.listen();
        progressThread.start();
    }

    /** Starts a call of the application's. */
    void enter() {
        lock.lock();
        events++;
    }

    void exit() {
        lock.unlock();
    }

    boolean isUsable() {
        return failure == null && !isClosed;
    }

    /** Throws if no call can be made any more. */
    void checkUsable() {
        if (!isUsable()) {
            throw refusal(isFailureKnown ? "an earlier collective has failed: " : "");
        }
    }

    /** Throws if a call cannot go on. */
    void checkStillUsable() {
        if (!isUsable()) {
            throw refusal("");
        }
    }

    private RuntimeException refusal(String prefix) {
        if (isClosed || failure == null) {
            return new IllegalStateException("the job is closed");
        }
        isFailureKnown = true;
        return new FabricException(failure.errno(), prefix + failure.getMessage(), failure.getCause());
    }

    <A extends Activity> A open(A activity) {
        if (freeCount == 0) {
            addSlots();
        }
        activity.slot = freeSlots[--freeCount];
        activities[activity.slot] = activity;
        return activity;
    }

    private void addSlots() {
        int count = activities.length;
        freeSlots = new int[2 * count];
        Arrays.setAll(freeSlots, place -> 2 * count - 1 - place);
        activities = Arrays.copyOf(activities, 2 * count);
        freeCount = count;
    }

    void close(Activity activity) {
        activities[activity.slot] = null;
        freeSlots[freeCount++] = activity.slot;
    }

    static long context(Activity owner, int partner, int number) {
        return (long) owner.slot << SLOT | (partner + 1L) << PARTNER | number;
    }

    static int partnerIn(long context) {
        return (int) ((context >>> PARTNER) & LOW_BITS) - 1;
    }

    static int numberIn(long context) {
        return (int) (context & LOW_BITS);
    }

    /** Tells whether a message is short enough for {@link #tryInject}. */
    boolean mayInject(long count) {
        return count <= injectSize;
    }

    /** Sends a short message if that needs no wait, and tells whether it has. */
    boolean tryInject(int to, long tag, Memory memory, long offset, long count) {
        if (!endpoint.tryInjectTagged(peers[to], tag, memory, offset, count)) {
            return false;
        }
        partners.set(to);
        if (++injects % INJECTS_PER_POLL == 0) {
            var _ = waits.poll(); // or a rank that only sends would never hear of a failure
            checkStillUsable();
        }
        return true;
    }

    /** Sends a message, and tells whether that is still pending. */
    boolean send(Activity owner, int to, long tag, Memory memory, long offset, long count) {
        if (mayInject(count) && tryInject(to, tag, memory, offset, count)) {
            return false;
        }
        partners.set(to);
        while (!endpoint.trySendTagged(peers[to], tag, memory, offset, count, context(owner, to, 0))) {
            makeRoom();
        }
        owner.pending++;
        return true;
    }

    /** Posts a receive, and returns its context. */
    long receive(Activity owner, int from, int number, long tag, long ignore, Memory memory, long offset, long count) {
        long context = context(owner, from, number);
        boolean exact = from != ANYONE && ignore == 0;
        while (!(exact
                ? endpoint.tryReceiveTagged(peers[from], tag, memory, offset, count, context)
                : endpoint.tryReceiveTagged(
                        filter(from, tag, ignore).add(memory, offset, count).context(context)))) {
            makeRoom();
        }
        owner.pending++;
        return context;
    }

    /** Makes any other post, whose transfer is the owner's. */
    void post(Activity owner, BiPredicate<Endpoint, Transfer> post, Transfer described) {
        while (!post.test(endpoint, described)) {
            makeRoom();
        }
        owner.pending++;
    }

    /** Returns a transfer that is reused, and that selects some messages. */
    Transfer filter(int from, long tag, long ignore) {
        return transfer.clear()
                .peer(from == ANYONE ? null : peers[from])
                .tag(tag)
                .ignore(ignore);
    }

    /** Reads the queue, whose unread entries are what makes the endpoint refuse a post. */
    void makeRoom() {
        var _ = completions.poll(this, Integer.MAX_VALUE);
        checkStillUsable();
    }

    /** Handles the operations that have ended, goes on with the activities that waited for them, and returns a count. */
    int poll() {
        int count = completions.poll(this, Integer.MAX_VALUE);
        if (verdict != null) {
            drain();
            verdict.run();
        }
        return resumable.isEmpty() || resumes ? count : count + resume();
    }

    /** Reads all that other ranks have said, which may explain a failure. */
    void drain() {
        for (long heard = -1; heard != control.heard; ) {
            heard = control.heard;
            var _ = completions.poll(this, Integer.MAX_VALUE);
        }
    }

    /** Moves everything on for the application, without waiting. */
    void progress() {
        checkUsable();
        var _ = waits.poll();
        checkIfDue();
        checkStillUsable();
    }

    /** Goes on with the activities that have been scheduled, and returns their number. */
    int resume() {
        int count = 0;
        resumes = true;
        try {
            for (Activity next; isUsable() && (next = resumable.poll()) != null; count++) {
                next.resume();
                waits.changed(next);
            }
        } catch (RuntimeException | Error e) {
            abort(e);
        } finally {
            resumes = false;
        }
        return count;
    }

    void schedule(Activity activity) {
        resumable.add(activity);
    }

    void checkIfDue() {
        long now = System.nanoTime();
        if (now - lastCheck < TimeUnit.MILLISECONDS.toNanos(CHECK_MILLIS)) {
            return;
        }
        lastCheck = now;
        checks++;
        drain();
        for (Activity activity : activities) {
            if (activity != null && activity.pending > 0 && isUsable()) {
                activity.check();
            }
        }
        if (isUsable()) {
            waits.wakeDependants();
            deadlocks.check(now);
        }
    }

    @Override
    public void onCompletion(Completion done) {
        Activity owner = activities[(int) (done.context() >>> SLOT)];
        if (owner != null && isUsable()) {
            owner.pending--;
            owner.lastPartner = partnerIn(done.context());
            owner.ended(done);
            noteEnd(owner);
        }
    }

    @Override
    public void onError(FailedCompletion failed) {
        Activity owner = activities[(int) (failed.context() >>> SLOT)];
        if (owner != null && isUsable()) {
            owner.pending--;
            owner.lastPartner = partnerIn(failed.context());
            owner.failed(failed, owner.lastPartner);
            noteEnd(owner);
        } else if (isUsable()) {
            departures.sendsWereLost(failed);
        }
    }

    private void noteEnd(Activity owner) {
        if (!owner.isInternal()) {
            events++;
            waits.changed(owner);
        }
    }

    static boolean meansGone(FailedCompletion failed) {
        return failed.errno() == Errno.ECONNRESET || failed.errno() == Errno.ECONNREFUSED;
    }

    /** Returns the end of a sentence about a partner's failure. One that has never answered may be alive. */
    static String detailOf(FailedCompletion failed) {
        return (failed.errno() == Errno.ECONNREFUSED ? ", or cannot be reached (" : " (") + failed.message() + ")";
    }

    /** Gives up because of a failure, once the handlers have returned; and for a better reason if a partner has given one. */
    void giveUpSoon(FailedCompletion failed, int partner) {
        boolean theirs = partner != ANYONE && (meansGone(failed) || failed.errno() == Errno.EREMOTEIO);
        String reason = "rank " + (theirs ? partner : rank)
                + (meansGone(failed) ? " has died or left the job" : " has failed") + detailOf(failed);
        FabricException cause = failed.toException();
        if (verdict == null) {
            verdict = () -> giveUpAfter(meansGone(failed) ? Errno.ECONNRESET : Errno.EREMOTEIO, reason, cause);
        }
    }

    /** Gives up for what may only be a consequence of what a partner has told. */
    void giveUpAfter(Errno errno, String reason, @Nullable Throwable cause) {
        FabricException told = control.notice;
        giveUp(told == null ? errno : told.errno(), told == null ? reason : told.reason(), cause);
    }

    /** Gives up because two ranks' collectives do not fit. */
    void disagree(int partner, String how) {
        giveUp(
                Errno.EINVAL,
                "ranks " + rank + " and " + partner
                        + " are in different collectives, or have given different counts, types, roots or reductions: "
                        + how,
                null);
    }

    /** Gives up after an exception in mid-call. */
    void abort(Throwable thrown) {
        giveUp(Errno.EREMOTEIO, "rank " + rank + " has failed (" + thrown + ")", thrown);
    }

    /** Fails all calls, present and future, unless that has been done. */
    void giveUp(Errno errno, String reason, @Nullable Throwable cause) {
        if (isUsable()) {
            failure = new FabricException(errno, reason, cause);
            try {
                control.tellOfFailure(failure);
            } finally {
                stop();
            }
        }
    }

    private void stop() {
        endpoint.close();
        waits.wakeAll();
        progressThread.stop();
    }

    /** Says goodbye to the partners, closes the endpoint, and returns a disagreement that no call has thrown. */
    public Optional<FabricException> leave() {
        enter();
        try {
            if (isUsable()) {
                departures.leave();
            }
        } catch (RuntimeException e) {
            abort(e); // the application has closed the domain
        } finally {
            isClosed = true;
            stop();
            exit();
        }
        progressThread.join();
        return Optional.ofNullable(failure)
                .filter(found -> !isFailureKnown && found.errno() == Errno.EINVAL)
                .map(found -> new FabricException(found.errno(), found.reason()));
    }

    /** Tells the other ranks to end, from an endpoint of its own. Any thread may call this, also after {@link #leave}. */
    public void abortOthers(int code) {
        Control.abort(domain.info(), rank, Stream.of(peers).map(Peer::address).toList(), code);
    }

    /** Returns {@link Endpoint#dump} of the endpoint, with its tags explained. */
    public String dump() {
        return endpoint.dump(tag -> Tags.isLibrarys(tag) ? "the library's own" : Tags.explain(tag, 0));
    }
}
