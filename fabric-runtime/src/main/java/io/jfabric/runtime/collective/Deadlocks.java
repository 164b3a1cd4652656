package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.os.monitor.Tools;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds out whether all ranks wait for each other, and is never wrong about that.
 *
 * <p>A rank is <em>stuck</em> if each of its threads sleeps either in a communicator or until another thread wakes it,
 * no message is arriving, and all that it has sent has arrived. The lowest rank that is left asks the others in turn,
 * as long as they are stuck. Each answers with a count of all that has happened in it. If two rounds have the same
 * counts, then at a moment between them nothing could happen anywhere.
 */
final class Deadlocks {
    private static final long PAUSE_NANOS = 1_000_000_000;
    private static final long LONGEST_PAUSE_NANOS = 16 * PAUSE_NANOS;
    private static final int MAX_NAMED = 16;

    // What stands for the count of a rank that can go on, and of one whose messages may still be on their way.
    private static final long ACTIVE = -1;
    private static final long UNSURE = -2;

    private static final int NOBODY = -1;

    /** The threads that never run the application's code. */
    private static final Pattern BYSTANDERS = Pattern.compile(
            "Reference Handler|Finalizer|Signal Dispatcher|Notification Thread|Attach Listener|DestroyJavaVM"
                    + "|VirtualThread-unblocker|(Common-)?Cleaner.*|JFR .*|jfabric-(?!async).*"
                    + "|RMI Scheduler.*|RMI TCP Connection\\(idle\\)");

    private final Messenger messenger;
    private final Control.Outbox flush;
    private final List<String> waits = new ArrayList<>();
    private long flushedAt = -1;

    // The messenger's events when they were last seen to change, and the time and the pause of the next round.
    private long events;
    private long due;
    private long pause;

    private int asked = NOBODY;
    private long sum;
    private long lastSum = UNSURE;

    Deadlocks(Messenger messenger) {
        this.messenger = messenger;
        flush = messenger.open(new Control.Outbox(messenger));
    }

    void check(long now) {
        if (events != messenger.events) {
            events = messenger.events;
            pause = PAUSE_NANOS;
            due = now + pause;
        }
        if (asked != NOBODY) {
            if (messenger.departures.hasGone(asked)) {
                askAfter(asked);
            }
        } else if (now - due >= 0 && !messenger.waits.sleepers.isEmpty()) {
            due = now + pause;
            if (isLowest()) {
                sum = 0;
                waits.clear();
                asked = messenger.rank;
                takeAnswer(asked, count(), describe());
            }
        }
    }

    private boolean isLowest() {
        int lower = messenger.rank - 1;
        while (lower >= 0 && messenger.departures.hasGone(lower)) {
            lower--;
        }
        return lower < 0;
    }

    void answer(int asker) {
        messenger.control.mail.send(
                asker,
                Control.withText(messenger.control.draft(Control.Kind.ANSWER).putLong(count()), describe()));
    }

    void takeAnswer(int sender, long count, String what) {
        if (sender != asked) {
            return;
        }
        if (count == ACTIVE) {
            asked = NOBODY;
            lastSum = UNSURE;
            pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
            return;
        }
        sum = sum == UNSURE || count == UNSURE ? UNSURE : sum + count;
        waits.add("rank " + sender + " waits " + what);
        askAfter(sender);
    }

    private void askAfter(int last) {
        asked = last + 1;
        while (asked < messenger.peers.length && messenger.departures.hasGone(asked)) {
            asked++;
        }
        if (asked < messenger.peers.length) {
            messenger.partners.set(asked);
            messenger.control.mail.send(asked, messenger.control.draft(Control.Kind.QUESTION));
            return;
        }
        asked = NOBODY;
        due = System.nanoTime() + PAUSE_NANOS;
        if (sum != UNSURE && sum == lastSum) {
            int left = messenger.peers.length - waits.size();
            messenger.giveUp(
                    Errno.EDEADLK,
                    "the job is in a deadlock: "
                            + String.join("; ", waits.subList(0, Math.min(waits.size(), MAX_NAMED)))
                            + (waits.size() > MAX_NAMED ? "; and so on" : "")
                            + (left == 0
                                    ? ""
                                    : "; " + left + " of its ranks " + (left == 1 ? "has" : "have") + " left"),
                    null);
        }
        lastSum = sum;
    }

    private String describe() {
        return messenger.waits.sleepers.values().stream()
                        .limit(MAX_NAMED)
                        .map(Activity::describe)
                        .filter(Objects::nonNull)
                        .distinct()
                        .collect(Collectors.joining(", and "))
                + describeUnreceived();
    }

    /** Such a message is often the one that is waited for, with a wrong tag. */
    private String describeUnreceived() {
        Envelope found = new Envelope();
        return messenger.endpoint.peek(messenger.filter(Messenger.ANYONE, 0, Tags.ALL_MESSAGES), found)
                ? ", while a message from rank "
                        + requireNonNull(found.source()).index() + " with " + Tags.explain(found.tag(), 0)
                        + " has no receive"
                : "";
    }

    private long count() {
        Collection<Activity> awaited = messenger.waits.sleepers.values();
        if (awaited.isEmpty()
                || awaited.stream().anyMatch(activity -> activity.isOver() || activity.describe() == null)
                || messenger.endpoint.statistics().arrivingMessages() > 0) {
            return ACTIVE;
        }
        long ofThreads = countOfOtherThreads();
        if (ofThreads == ACTIVE) {
            return ACTIVE;
        }
        if (flushedAt != messenger.events) {
            flushedAt = messenger.events;
            messenger.departures.acquaintances().stream()
                    .forEach(partner -> flush.send(partner, messenger.control.report()));
        }
        return flush.isOver() ? messenger.events + ofThreads : UNSURE;
    }

    /** The carriers and timers of virtual threads stand for those here. */
    private long countOfOtherThreads() {
        Set<Long> sleepers =
                messenger.waits.sleepers.keySet().stream().map(Thread::threadId).collect(Collectors.toSet());
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long count = threads.getTotalStartedThreadCount();
        for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds())) {
            if (thread != null && !sleepers.contains(thread.getThreadId()) && !isBystander(thread, threads)) {
                if (thread.getThreadState() != Thread.State.WAITING) {
                    return ACTIVE;
                }
                count += thread.getWaitedCount();
            }
        }
        return count;
    }

    private static boolean isBystander(ThreadInfo thread, ThreadMXBean threads) {
        if (!Tools.mayListen(thread.getThreadName())) {
            return BYSTANDERS.matcher(thread.getThreadName()).matches();
        }
        ThreadInfo whole = threads.getThreadInfo(thread.getThreadId(), Integer.MAX_VALUE);
        return whole != null && Tools.listens(whole.getStackTrace());
    }
}
