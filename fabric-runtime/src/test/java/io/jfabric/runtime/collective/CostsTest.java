package io.jfabric.runtime.collective;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Datatype;
import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.runtime.Reduction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts the steps and the bytes of the collectives on many ranks, and holds them to the known bounds (Thakur, Rabenseifner and
 * Gropp, "Optimization of collective communication operations in MPICH", 2005).
 */
@ParameterizedClass
@ValueSource(ints = {8, 63, 64, 1024})
class CostsTest {
    private static final long SHORT = 8;
    private static final long LONG = 8 << 20;
    private static final Memory ANY = Memory.device(new DeviceId("none", 0), 0, 1L << 40);

    private final int ranks;
    private final int log;

    /** The steps that ranks beyond a power of two add to a butterfly. */
    private final int pairing;

    CostsTest(int ranks) {
        this.ranks = ranks;
        log = Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1);
        pairing = Integer.bitCount(ranks) == 1 ? 0 : 1;
    }

    @Test
    void shortCollectivesTakeALogarithmOfSteps() {
        assertEquals(log, costOf(Algorithms::barrier).steps);
        assertEquals(log + pairing, costOf(s -> Algorithms.allreduce(s, span(SHORT), span(SHORT), 0)).steps);
        assertEquals(log, costOf(s -> Algorithms.allgather(s, span(SHORT), span(SHORT * ranks), 0)).steps);
        assertEquals(log, costOf(s -> s.moves.allToAll(span(SHORT * ranks), span(SHORT * ranks))).steps);
        assertEquals(log - pairing, costOf(s -> Algorithms.broadcast(s, span(SHORT), 3)).steps);
        assertEquals(log - pairing, costOf(s -> Algorithms.reduce(s, span(SHORT), span(SHORT), 3)).steps);
        assertEquals(log - pairing, costOf(s -> s.moves.gather(span(SHORT), span(SHORT * ranks), 3)).steps);
        assertEquals(log - pairing, costOf(s -> s.moves.scatter(span(SHORT * ranks), span(SHORT), 3)).steps);
        assertEquals(log - pairing, costOf(s -> s.orderedReductions.scan(span(SHORT), span(SHORT), false)).steps);
    }

    @Test
    void longCollectivesMoveEachByteAboutAsSeldomAsTheyMust() {
        long block = LONG / ranks / SHORT * SHORT;
        long whole = block * ranks;
        assertAtMost(2.1 * whole, costOf(s -> Algorithms.allreduce(s, span(whole), span(whole), 0)).bytes);
        assertAtMost(2.0 * whole, costOf(s -> Algorithms.broadcast(s, span(whole), 3)).bytes);
        assertAtMost(2.0 * whole, costOf(s -> Algorithms.reduce(s, span(whole), span(whole), 3)).bytes);
        assertEquals(whole - block, costOf(s -> Algorithms.reduceScatter(s, span(whole), span(block), 0)).bytes);
        assertEquals(whole - block, costOf(s -> Algorithms.allgather(s, span(block), span(whole), 0)).bytes);
        assertEquals(whole - block, costOf(s -> s.moves.allToAll(span(whole), span(whole))).bytes);
    }

    @Test
    void aMediumAllreduceHasBothFewStepsAndFewBytes() {
        long size = 256 << 10;
        Cost cost = costOf(s -> Algorithms.allreduce(s, span(size), span(size), 0));
        assertAtMost(2 * log + pairing, cost.steps);
        assertAtMost((2.25 + pairing) * size, cost.bytes);
    }

    private static void assertAtMost(double bound, long cost) {
        assertTrue(cost <= bound, cost + " is over " + bound);
    }

    private static Span span(long byteSize) {
        return new Span().set(ANY, 0, byteSize / Double.BYTES, Datatype.DOUBLE);
    }

    /** The longest chain of messages of which each waits for the last; and the most bytes that a rank sends, or receives. */
    private record Cost(int steps, long bytes) {}

    private record Message(long length, int step) {}

    private Cost costOf(Consumer<Steps> collective) {
        int[] members = IntStream.range(0, ranks).toArray();
        List<Rank> all = IntStream.of(members).mapToObj(_ -> new Rank()).toList();
        for (int rank : members) {
            all.get(rank)
                    .begin(
                            new Team(members, members, rank, 0),
                            null,
                            CallLog.Kind.BARRIER,
                            0,
                            Datatype.DOUBLE,
                            Reduction.SUM);
            collective.accept(all.get(rank));
            all.get(rank).finish();
        }
        while (all.stream().mapToInt(rank -> rank.advance(all)).sum() > 0) {}
        assertTrue(
                all.stream().allMatch(rank -> rank.calls.isEmpty() && rank.inbox.isEmpty()),
                "a message is missing or left over");
        return new Cost(
                all.stream().mapToInt(rank -> rank.step).max().orElseThrow(),
                all.stream()
                        .mapToLong(rank -> Math.max(rank.sent, rank.received))
                        .max()
                        .orElseThrow());
    }

    /** A rank that notes its messages, and moves no bytes. */
    private static final class Rank extends Steps {
        private record Call(boolean sends, int partner, long length) {}

        final Queue<Call> calls = new ArrayDeque<>();
        final Map<Integer, Queue<Message>> inbox = new HashMap<>();
        int step;
        long sent;
        long received;
        private final List<Call> receives = new ArrayList<>();

        Rank() {
            super(null, Communicators.NEAR_SEGMENT);
        }

        /** Makes its calls until one has to wait, and returns their number. */
        int advance(List<Rank> all) {
            int count = 0;
            for (Call call; (call = calls.peek()) != null; calls.remove(), count++) {
                if (call.sends) {
                    all.get(call.partner)
                            .inbox
                            .computeIfAbsent(rank, _ -> new ArrayDeque<>(1))
                            .add(new Message(call.length, step + 1));
                    sent += call.length;
                } else if (inbox.containsKey(call.partner)) {
                    Message message = inbox.get(call.partner).remove();
                    inbox.computeIfPresent(call.partner, (_, left) -> left.isEmpty() ? null : left);
                    assertEquals(call.length, message.length);
                    step = Math.max(step, message.step);
                    received += call.length;
                } else {
                    break;
                }
            }
            return count;
        }

        @Override
        void sendInJob(int to, Memory memory, long offset, long length) {
            calls.add(new Call(true, to, length));
        }

        @Override
        void receiveInJob(int from, Memory memory, long offset, long length) {
            receives.add(new Call(false, from, length));
        }

        @Override
        void finish() {
            calls.addAll(receives);
            receives.clear();
        }

        @Override
        Memory enlarge(Memory outgrown, long byteSize) {
            return ANY;
        }

        @Override
        void copy(Memory from, long fromOffset, Memory to, long toOffset, long length) {}

        @Override
        void combine(Memory ours, long from, Memory theirs, boolean oursFirst, Memory result, long to, long length) {}
    }
}
