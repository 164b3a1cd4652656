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
 * An endpoint's responders, under the switchboard's monitor. One that is no longer needed is first stopped, and so retired. It is
 * destroyed only when the card has flushed it and the endpoint has read its completions, or packets and buffers would be lost.
 */
final class Responders {
    /** The wait for a flush where the driver does not report it, as Soft-RoCE's does not. */
    private static final long FLUSH_NANOS = 1_000_000_000;

    /** The retired ends of one peer, past which its calls wait until the endpoint has polled. */
    private static final int MAX_RETIRED = 1024;

    private final QueuePairs queuePairs;
    private final int bound;
    private final Map<Integer, Responder> byNumber = new HashMap<>();
    private final Set<Responder> live = new LinkedHashSet<>();

    /** By their queue pairs, oldest first. */
    private final SequencedMap<Long, Responder> retired = new LinkedHashMap<>();

    private int flushedCount;

    Responders(QueuePairs queuePairs, int bound) {
        this.queuePairs = queuePairs;
        this.bound = bound;
    }

    @Nullable
    Responder find(int number) {
        return byNumber.get(number);
    }

    /** Returns the end for a call, which takes the place of that of an earlier call; or nothing if the call is out of date or must wait. */
    Optional<Responder> accept(VerbsSession caller, Notice call) {
        int lane = call.lane();
        if (call.serial() > caller.latestCalls[lane] && caller.retiredCount < MAX_RETIRED) {
            Heap.checkRoom();
            retireUpTo(caller, lane, call.serial());
            Responder fresh = queuePairs.accept(caller, call);
            caller.latestCalls[lane] = call.serial();
            caller.responders[lane] = fresh;
            byNumber.put(fresh.terms.queuePair(), fresh);
            live.add(fresh);
        }
        return Optional.ofNullable(caller.responders[lane]).filter(end -> end.serial == call.serial());
    }

    /** Retires the end of a lane, unless it is of a later call. */
    void retireUpTo(VerbsSession session, int lane, int serial) {
        Responder end = session.responders[lane];
        if (end != null && end.serial <= serial) {
            retired.put(end.queuePair, end);
            queuePairs.stop(end.queuePair);
            end.stoppedAt = System.nanoTime();
            session.responders[lane] = null;
            session.retiredCount++;
            live.remove(end);
        }
    }

    /** Returns as many ends as are past the bound, of those that have been unused since the last look. */
    List<Responder> surplus() {
        List<Responder> idle = live.stream()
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
        Responder end = retired.get(queuePair);
        if (end != null && !end.isFlushed) {
            end.isFlushed = true;
            flushedCount++;
        }
    }

    private static boolean isFlushed(Responder end) {
        return end.isFlushed || System.nanoTime() - end.stoppedAt > FLUSH_NANOS;
    }

    boolean hasRetired() {
        return !retired.isEmpty();
    }

    boolean hasFlushed() {
        return flushedCount > 0
                || (hasRetired() && isFlushed(retired.firstEntry().getValue()));
    }

    List<Responder> flushed() {
        return retired.values().stream().filter(Responders::isFlushed).toList();
    }

    void destroy(Responder end) {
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
