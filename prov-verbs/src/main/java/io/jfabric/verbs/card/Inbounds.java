package io.jfabric.verbs.card;

import io.jfabric.os.Heap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's receiving ends, under the switchboard's monitor. One that is no longer needed is first stopped, and so retired. It is
 * destroyed only when the card has flushed it and the endpoint has read its completions, or packets and buffers would be lost.
 */
final class Inbounds {
    /** The wait for a flush where the driver does not report it, as Soft-RoCE's does not. */
    private static final long FLUSH_NANOS = 1_000_000_000;

    /** The retired ends of one peer, past which its calls wait until the endpoint has polled. */
    private static final int MAX_RETIRED = 1024;

    private final QueuePairs queuePairs;
    private final int bound;
    private final Map<Integer, Inbound> byNumber = new HashMap<>();
    private final Set<Inbound> live = new LinkedHashSet<>();

    /** By their queue pairs, oldest first. */
    private final SequencedMap<Long, Inbound> retired = new LinkedHashMap<>();

    private int flushedCount;

    Inbounds(QueuePairs queuePairs, int bound) {
        this.queuePairs = queuePairs;
        this.bound = bound;
    }

    @Nullable
    Inbound find(int number) {
        return byNumber.get(number);
    }

    /** Returns the end for a call, which takes the place of that of an earlier call; or nothing if the call is out of date or must wait. */
    Optional<Inbound> accept(Session caller, Notice call) {
        int lane = call.lane();
        if (call.serial() > caller.latestCalls[lane] && caller.retiredCount < MAX_RETIRED) {
            Heap.checkRoom();
            retireUpTo(caller, lane, call.serial());
            Inbound fresh = queuePairs.accept(caller, call);
            caller.latestCalls[lane] = call.serial();
            caller.inbound[lane] = fresh;
            byNumber.put(fresh.terms.queuePair(), fresh);
            live.add(fresh);
        }
        return Optional.ofNullable(caller.inbound[lane]).filter(end -> end.serial == call.serial());
    }

    /** Retires the end of a lane, unless it is of a later call. */
    void retireUpTo(Session session, int lane, int serial) {
        Inbound end = session.inbound[lane];
        if (end != null && end.serial <= serial) {
            retired.put(end.queuePair, end);
            queuePairs.stop(end.queuePair);
            end.stoppedAt = System.nanoTime();
            session.inbound[lane] = null;
            session.retiredCount++;
            live.remove(end);
        }
    }

    /** Returns as many ends as are past the bound, of those that have been unused since the last look. */
    List<Inbound> surplus() {
        List<Inbound> idle = live.stream()
                .filter(end -> !end.isUsed)
                .limit(Math.max(0, live.size() - bound))
                .toList();
        if (live.size() > bound) {
            live.forEach(end -> end.isUsed = false);
            idle.forEach(live::remove);
            live.addAll(idle); // so that a sender which never yields does not keep others from being asked
        }
        return idle;
    }

    void flushed(long queuePair) {
        Inbound end = retired.get(queuePair);
        if (end != null && !end.isFlushed) {
            end.isFlushed = true;
            flushedCount++;
        }
    }

    private static boolean isFlushed(Inbound end) {
        return end.isFlushed || System.nanoTime() - end.stoppedAt > FLUSH_NANOS;
    }

    boolean hasRetired() {
        return !retired.isEmpty();
    }

    boolean hasFlushed() {
        return flushedCount > 0
                || (hasRetired() && isFlushed(retired.firstEntry().getValue()));
    }

    List<Inbound> flushed() {
        return retired.values().stream().filter(Inbounds::isFlushed).toList();
    }

    void destroy(Inbound end) {
        retired.remove(end.queuePair);
        byNumber.remove(end.terms.queuePair());
        flushedCount -= end.isFlushed ? 1 : 0;
        end.session.retiredCount--;
        queuePairs.destroy(end.queuePair);
    }

    void close() {
        byNumber.values().forEach(end -> queuePairs.destroy(end.queuePair));
        byNumber.clear();
        retired.clear();
        live.clear();
        flushedCount = 0;
    }
}
