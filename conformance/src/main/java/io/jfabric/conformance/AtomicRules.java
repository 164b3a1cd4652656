package io.jfabric.conformance;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Section X: atomics. */
abstract class AtomicRules extends Rules {
    AtomicRules() {
        super(Capability.ATOMIC);
    }

    private long most(AtomicForm form, Datatype type, AtomicOperator operator) {
        return local.domain().maxAtomicCount(form, type, operator);
    }

    private static void post(Node node, AtomicForm form, Transfer transfer) {
        node.post(e -> switch (form) {
            case UPDATE -> e.tryAtomic(transfer);
            case FETCH -> e.tryFetchAtomic(transfer);
            case COMPARE -> e.tryCompareAtomic(transfer);
        });
    }

    /** One atomic on every triple of sample values, in a range of its own with a guard element on either side. */
    private record Trial(AtomicForm form, Datatype type, AtomicOperator operator, int offset) {
        static final int COUNT = 64;

        int byteCount() {
            return COUNT * type.byteSize();
        }

        long[] values(int role) {
            long[] samples = AtomicModel.samples(type);
            return IntStream.range(0, COUNT)
                    .mapToLong(i -> samples[(i >> (2 * role)) & 3])
                    .toArray();
        }

        byte[] packed(int role) {
            return AtomicModel.pack(type, values(role));
        }

        byte[] expected() {
            long[][] roles = {values(0), values(1), values(2)};
            return AtomicModel.pack(
                    type,
                    IntStream.range(0, COUNT)
                            .mapToLong(i -> AtomicModel.result(type, operator, roles[0][i], roles[1][i], roles[2][i]))
                            .toArray());
        }
    }

    @Rule("X1")
    void everyValidCombinationComputesWhatItShouldAndNoOtherIsAccepted() {
        List<Trial> trials = new ArrayList<>();
        int size = Long.BYTES;
        RemoteRegion spare = remote.share(MemoryKind.NATIVE, 8);
        for (AtomicForm form : AtomicForm.values()) {
            for (Datatype type : Datatype.values()) {
                for (AtomicOperator operator : AtomicOperator.values()) {
                    if (most(form, type, operator) > 0) {
                        trials.add(new Trial(form, type, operator, size + type.byteSize()));
                        size += trials.getLast().byteCount() + 2 * Long.BYTES;
                    } else {
                        Memory word = local.allocate(8);
                        Transfer invalid = transfer(0)
                                .atomic(type, operator)
                                .addRemote(spare, 0, 8)
                                .add(word)
                                .addCompare(word, 0, 8)
                                .addResult(word, 0, 8);
                        assertThrows(IllegalArgumentException.class, () -> post(local, form, invalid));
                    }
                }
            }
        }
        assertFalse(trials.isEmpty(), "no atomic is valid");
        for (MemoryKind kind : kinds()) {
            run(trials, kind, size);
        }
    }

    private void run(List<Trial> trials, MemoryKind kind, int size) {
        ByteBuffer[] roles =
                Stream.generate(() -> ByteBuffer.allocate(size)).limit(3).toArray(ByteBuffer[]::new);
        trials.forEach(
                trial -> IntStream.range(0, 3).forEach(role -> roles[role].put(trial.offset(), trial.packed(role))));
        byte[] before = roles[0].array();
        RemoteRegion region = remote.share(kind, size);
        remote.at(region, buffer -> buffer.put(0, before));
        Memory operands = local.buffer(kind, size).put(0, roles[1].array()).memory();
        Memory compares = local.buffer(kind, size).put(0, roles[2].array()).memory();
        Buffer results = local.buffer(kind, size);
        int posts = 0;
        for (Trial trial : trials) {
            long step = Math.min(Trial.COUNT, most(trial.form(), trial.type(), trial.operator()))
                    * trial.type().byteSize();
            for (long done = 0; done < trial.byteCount(); done += step, posts++) {
                long at = trial.offset() + done;
                long count = Math.min(step, trial.byteCount() - done);
                post(
                        local,
                        trial.form(),
                        transfer(0)
                                .level(CompletionLevel.DELIVERY)
                                .atomic(trial.type(), trial.operator())
                                .addRemote(region, at, count)
                                .add(operands, at, count)
                                .addCompare(compares, at, count)
                                .addResult(results.memory(), at, count));
            }
        }
        assertTrue(local.successes(posts).stream().allMatch(outcome -> outcome.is(CompletionFlag.ATOMIC)));

        ByteBuffer after = remote.bytesOf(region);
        ByteBuffer fetched = ByteBuffer.wrap(results.bytes());
        for (Trial trial : trials) {
            ByteBuffer guarded = ByteBuffer.allocate(trial.byteCount() + 2).put(1, trial.expected());
            assertEquals(
                    guarded,
                    after.slice(trial.offset() - 1, trial.byteCount() + 2),
                    () -> "the target of " + trial + " in " + kind);
            byte[] former = trial.form() == AtomicForm.UPDATE ? new byte[trial.byteCount()] : trial.packed(0);
            assertEquals(
                    ByteBuffer.wrap(former),
                    fetched.slice(trial.offset(), trial.byteCount()),
                    () -> "the result of " + trial + " in " + kind);
        }
    }

    @Rule("X2")
    void theShortFormsChangeOneElementAndNotItsNeighbours() {
        reopen((_, builder) -> builder.option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY));
        for (MemoryKind kind : kinds()) {
            for (Datatype type : Datatype.values()) {
                if (most(AtomicForm.FETCH, type, AtomicOperator.SUM) > 0) {
                    shortForms(kind, type);
                }
            }
        }
        assertNothingMore();
    }

    private void shortForms(MemoryKind kind, Datatype type) {
        int size = type.byteSize();
        long[] values = AtomicModel.samples(type);
        long sum = AtomicModel.result(type, AtomicOperator.SUM, values[1], values[2], 0);
        RemoteRegion region = remote.share(kind, 3L * size);
        Buffer former = local.buffer(kind, 2L * size);
        local.post(e -> e.tryAtomic(peer(), region, 2L * size, type, AtomicOperator.WRITE, values[1], 1));
        assertTrue(local.next(1).success().is(CompletionFlag.WRITE));
        local.post(e -> e.tryFetchAtomic(
                peer(), region, 2L * size, type, AtomicOperator.SUM, values[2], former.memory(), 0, 2));
        assertTrue(local.next(2).success().is(CompletionFlag.READ));
        local.post(e -> e.tryCompareAtomic(
                peer(),
                region,
                2L * size,
                type,
                AtomicOperator.SWAP_IF_EQUAL,
                values[3],
                sum,
                former.memory(),
                size,
                3));
        local.next(3).success();
        assertArrayEquals(AtomicModel.pack(type, values[1], sum), former.bytes());

        local.post(e -> e.tryInjectAtomic(peer(), region, 0, type, AtomicOperator.WRITE, values[2]));
        ByteBuffer expected = ByteBuffer.wrap(AtomicModel.pack(type, values[2], 0, values[3]));
        testbed.driveUntil(
                "the injected atomic on " + type, () -> remote.bytesOf(region).equals(expected));
    }

    @Rule("X3")
    void theLongestVectorWorksOverSeveralRangesAndALongerOneIsRefused() {
        demand("two remote ranges", info.limit(Limit.REMOTE_IOV_COUNT) > 1, hints.atLeast(Limit.REMOTE_IOV_COUNT, 2));
        int size = (int) most(AtomicForm.FETCH, Datatype.UINT8, AtomicOperator.WRITE);
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, size + 1L);
            Buffer former = local.buffer(kind, size + 1L);
            for (int seed = 1; seed <= 2; seed++) {
                Transfer swap = new Pieces(local, size, 5, kind, MemoryKind.HEAP)
                        .fill(seed)
                        .addTo(transfer(1))
                        .atomic(Datatype.UINT8, AtomicOperator.WRITE)
                        .addRemote(region, 0, 1)
                        .addRemote(region, 1, size - 1)
                        .addResult(former.memory(), 0, size / 2)
                        .addResult(former.memory(), size / 2, size - size / 2);
                post(local, AtomicForm.FETCH, swap);
                local.next(1).success();
            }
            former.check(0, size, 1);
            remote.at(region, buffer -> buffer.check(0, size, 2));
            Transfer longer = transfer(2)
                    .atomic(Datatype.UINT8, AtomicOperator.WRITE)
                    .add(former.memory())
                    .addRemote(region, 0, size + 1L)
                    .addResult(former.memory(), 0, size + 1L);
            assertThrows(IllegalArgumentException.class, () -> post(local, AtomicForm.FETCH, longer));
        }
    }

    @Rule("X4")
    void anAtomicNeedsAnAlignedTargetAndItsAccess() {
        RemoteRegion region = remote.share(MemoryKind.ALLOCATED, 16);
        RemoteRegion readable = remote.share(MemoryKind.NATIVE, 16, RemoteAccess.READ);
        Memory result = local.allocate(8);
        Endpoint endpoint = local.endpoint();
        assertThrows(
                IllegalArgumentException.class,
                () -> endpoint.tryAtomic(peer(), region, 4, Datatype.INT64, AtomicOperator.SUM, 1, 0));
        assertThrows(
                IndexOutOfBoundsException.class,
                () -> endpoint.tryAtomic(peer(), region, 16, Datatype.INT64, AtomicOperator.SUM, 1, 0));
        assertThrows(
                IllegalArgumentException.class,
                () -> endpoint.tryAtomic(peer(), readable, 0, Datatype.INT64, AtomicOperator.SUM, 1, 0));
        local.post(e -> e.tryFetchAtomic(peer(), readable, 0, Datatype.INT64, AtomicOperator.READ, 0, result, 0, 1));
        local.next(1).success();

        remote.at(readable, buffer -> buffer.region().close());
        local.post(e -> e.tryFetchAtomic(peer(), readable, 0, Datatype.INT64, AtomicOperator.READ, 0, result, 0, 2));
        local.next(2).failure(Errno.ENOKEY);
    }

    @Rule(value = "X5", once = true)
    void concurrentAtomicsLoseNoUpdate() {
        for (MemoryKind kind : List.of(MemoryKind.ALLOCATED, MemoryKind.NATIVE, MemoryKind.HEAP)) {
            RemoteRegion region = remote.share(kind, 24);
            Hints shared = hints;
            List<Future<Long>> others = Stream.generate(() -> inThread(() -> {
                        try (Testbed own = new Testbed()) {
                            return increment(own.open(shared), region);
                        }
                    }))
                    .limit(2)
                    .toList();
            long tickets = remote.call(node -> increment(node, region));
            tickets += others.stream().mapToLong(testbed::join).sum();

            ByteBuffer totals = remote.bytesOf(region);
            long count = 3 * 3000;
            assertEquals(count * (count - 1) / 2, tickets, "the sum of the fetched values");
            assertEquals(
                    List.of(count, count, count, (double) count),
                    List.of(
                            totals.getLong(0),
                            (long) totals.getShort(8),
                            (long) totals.getShort(10),
                            totals.getDouble(16)));
        }
    }

    /** Adds to a long, two shorts of one word and a double, and returns the sum of the long's former values. */
    private static long increment(Node node, RemoteRegion region) {
        Peer owner = node.peer(region.owner());
        Memory former = node.allocate(32);
        long one = Double.doubleToRawLongBits(1);
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            node.post(e -> e.tryFetchAtomic(owner, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, former, 0, 0));
            node.post(e -> e.tryFetchAtomic(owner, region, 8, Datatype.INT16, AtomicOperator.SUM, 1, former, 8, 0));
            node.post(e -> e.tryFetchAtomic(owner, region, 10, Datatype.INT16, AtomicOperator.SUM, 1, former, 16, 0));
            node.post(
                    e -> e.tryFetchAtomic(owner, region, 16, Datatype.DOUBLE, AtomicOperator.SUM, one, former, 24, 0));
            node.successes(4);
            sum += former.segment().get(JAVA_LONG, 0);
        }
        return sum;
    }

    @Rule("X6")
    void atomicsAreAppliedInTheOrderOfTheirPostsIfThatIsAdvertised() {
        need(Ordering.ATOMIC_AFTER_ATOMIC);
        for (MemoryKind kind : kinds()) {
            RemoteRegion region = remote.share(kind, 8);
            long[] former = new long[500];
            Memory results = Memory.wrap(former);
            for (int i = 0; i < former.length; i++) {
                long at = i;
                local.post(e -> e.tryInjectAtomic(peer(), region, 0, Datatype.INT64, AtomicOperator.WRITE, at));
                local.post(e -> e.tryFetchAtomic(
                        peer(), region, 0, Datatype.INT64, AtomicOperator.SUM, 1000, results, 8 * at, 0));
            }
            local.successes(former.length);
            assertArrayEquals(LongStream.range(0, former.length).toArray(), former);
        }
    }
}
