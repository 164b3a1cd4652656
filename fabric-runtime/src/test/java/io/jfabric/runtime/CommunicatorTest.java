package io.jfabric.runtime;

import static io.jfabric.runtime.PointToPoint.ANY_SOURCE;
import static io.jfabric.runtime.PointToPoint.ANY_TAG;
import static io.jfabric.runtime.PointToPoint.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommunicatorTest {
    private static void on(int size, Ranks.Action action) {
        try (Ranks ranks = new Ranks(size, Ranks.SHM)) {
            ranks.run(action);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void wildcardsAndProbesSayWhoSentWhatInTheOrderOfSending(boolean tcp) {
        try (Ranks ranks = new Ranks(4, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                Communicator backwards = job.world().split(0, -job.rank());
                if (backwards.rank() > 0) {
                    IntStream.range(0, 3)
                            .forEach(tag -> backwards.send(
                                    IntStream.range(0, 50_000 * tag + backwards.rank())
                                            .toArray(),
                                    0,
                                    tag));
                    return;
                }
                int[] nextTag = new int[4];
                Status status = new Status();
                for (int i = 0; i < 9; i++) {
                    backwards.probe(ANY_SOURCE, ANY_TAG, status);
                    assertThat(status.tag()).isEqualTo(nextTag[status.source()]++);
                    int[] got = new int[(int) status.count(Datatype.INT32)];
                    assertThat(backwards.receive(got, status.source(), ANY_TAG))
                            .isEqualTo(50_000 * status.tag() + status.source());
                    assertThat(got).isEqualTo(IntStream.range(0, got.length).toArray());
                }
                assertThat(backwards.tryProbe(ANY_SOURCE, ANY_TAG, status)).isFalse();
            });
        }
    }

    @Test
    void communicatorsAndTheJobsEndpointNeverTakeEachOthersMessages() {
        on(2, job -> {
            Communicator twin = job.world().duplicate();
            assertThat(job.endpoint().tryReceiveTagged(new Transfer().ignore(-1)))
                    .isTrue();
            PendingRequest stray = job.world().startReceive(new int[1], ANY_SOURCE, ANY_TAG);
            int[] token = {job.rank()};
            twin.sendReceive(Values.of(token), 1 - job.rank(), Values.of(token), ANY_SOURCE, 0);
            job.world().barrier();
            assertThat(token).containsExactly(1 - job.rank());
            assertThat(stray.test()).isFalse();
            assertThat(job.completions().poll(_ -> {}, 1)).isZero();
            assertThat(stray.cancel()).isTrue();
            assertThatThrownBy(stray::await).hasFieldOrPropertyWithValue("errno", Errno.ECANCELED);
        });
    }

    @Test
    void eachRequestIsReturnedOnceAndThousandsMayWait() {
        on(2, job -> {
            Communicator world = job.world();
            long[][] got = new long[3000][1];
            List<PendingRequest> receives = IntStream.range(0, got.length)
                    .mapToObj(i -> world.startReceive(got[i], 1 - job.rank(), i))
                    .toList();
            PendingRequest.awaitAll(IntStream.range(0, got.length)
                    .mapToObj(i -> world.startSend(new long[] {i}, 1 - job.rank(), got.length - 1 - i))
                    .toList());
            Set<Integer> seen = new HashSet<>();
            for (int index; (index = PendingRequest.awaitAny(receives)) >= 0; ) {
                assertThat(seen.add(index)).isTrue();
                assertThat(receives.get(index).await().tag()).isEqualTo(index);
                assertThat(got[index]).containsExactly(got.length - 1 - index);
            }
            assertThat(seen).hasSize(got.length);
        });
    }

    @Test
    void aColumnGoesIntoAFaceAndAMessageThatIsTooLongIsAnErrorOfOneCall() {
        on(1, job -> {
            int[] matrix = IntStream.range(0, 12).toArray();
            int[] cube = new int[8];
            Values face = Values.of(cube).box(new int[] {2, 2, 2}, new int[] {0, 1, 0}, new int[] {2, 1, 2});
            assertThatThrownBy(() -> job.world().sendReceive(Values.of(matrix), 0, face, 0, 0))
                    .hasFieldOrPropertyWithValue("errno", Errno.ETRUNC);
            assertThat(job.world().sendReceive(Values.of(matrix).strided(1, 3, 1, 4), 0, face, 0, 0))
                    .isEqualTo(3);
            assertThat(cube).containsExactly(0, 0, 1, 5, 0, 0, 9, 3);
            assertThat(job.world().sendReceive(face, NO_RANK, face, NO_RANK, 0)).isZero();
            assertThatThrownBy(() -> job.world().send(matrix, 1, 0)).hasMessageContaining("has no rank 1");
        });
    }

    @Test
    void aGridKnowsItsNeighboursRowsAndHosts() {
        assertThat(Grid.balancedSizes(72, 2)).containsExactly(9, 8);
        assertThat(Grid.balancedSizes(7, 3)).containsExactly(7, 1, 1);
        on(6, job -> {
            int row = job.rank() / 2;
            try (Grid grid = job.world().grid(Grid.balancedSizes(6, 2), new boolean[] {false, true});
                    Grid line = grid.sub(false, true)) {
                assertThat(grid.coordinates()).containsExactly(row, job.rank() % 2);
                assertThat(grid.shift(0, 1))
                        .isEqualTo(new Grid.Shift(
                                row == 0 ? NO_RANK : job.rank() - 2, row == 2 ? NO_RANK : job.rank() + 2));
                assertThat(grid.shift(1, 1).destination()).isEqualTo(job.rank() ^ 1);
                assertThat(line.communicator().allreduce(job.rank(), Reducer.ofLongs(Long::sum)))
                        .isEqualTo(4 * row + 1);
            }
            assertThat(job.world().splitByHost().size()).isEqualTo(6);
        });
    }

    @Test
    void aBroadcastAndAReductionAreNoBarriers() {
        CountDownLatch rootHasLeft = new CountDownLatch(1);
        on(2, job -> {
            job.world().barrier();
            if (job.rank() == 1) {
                rootHasLeft.await();
            }
            int[] data = {5 - job.rank()};
            job.world().broadcast(Values.of(data), 0);
            job.world().reduce(Values.of(data), Values.of(data), Reduction.SUM, 1);
            rootHasLeft.countDown();
            assertThat(data).containsExactly(job.rank() == 0 ? 5 : 10);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, ANY_SOURCE})
    void aReceiveFromRanksThatHaveLeftFails(int source) {
        on(3, job -> {
            job.world().barrier();
            if (job.rank() == 0) {
                assertThatThrownBy(() -> job.world().receive(new int[1], source, 0))
                        .hasFieldOrPropertyWithValue("errno", Errno.ECONNRESET);
            } else {
                job.close();
            }
        });
    }

    @Test
    void aRankThatHasLeftInGoodOrderDoesNotEndAWaitForAnother() {
        on(3, job -> {
            job.world().barrier();
            switch (job.rank()) {
                case 0 ->
                    assertThat(job.world().receive(new int[1], ANY_SOURCE, 0)).isOne();
                case 1 -> job.close();
                default -> {
                    Thread.sleep(1200);
                    job.world().send(new int[1], 0, 0);
                }
            }
        });
    }

    @Test
    void blockingCallsAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int calls = 2000;
        on(2, job -> {
            Communicator world = job.world();
            double[] array = new double[1];
            Values large = Values.of(new double[8192]);
            Values column = large.strided(0, 8, 1, 8);
            Values small = Values.of(new double[8]);
            Parts parts = Parts.of(large, new int[] {8, 8});
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 8 && world.allreduce(least, Reduction.MAX) >= calls; round++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < calls; i++) {
                    if (job.rank() == i % 2) {
                        world.send(array, 1 - job.rank(), 0);
                    } else {
                        world.receive(array, ANY_SOURCE, 0);
                    }
                    world.sendReceive(column, 1 - job.rank(), small, 1 - job.rank(), 1);
                    world.barrier();
                    world.broadcast(small, i % 2);
                    world.allreduce(large, Reduction.SUM);
                    world.scan(small, small, Reducer.MAX_WITH_LOCATION);
                    world.allgatherv(small, parts);
                    array[0] = world.allreduce(array[0], Reduction.MAX);
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isLessThan(calls);
        });
    }

    @Test
    void everyPollNoticesThatThoseWhoCouldAnswerHaveLeft() {
        on(3, job -> {
            Communicator world = job.world();
            if (job.rank() > 0) {
                world.send(new int[1], 0, 1);
                job.close();
                return;
            }
            PendingRequest listener = world.startReceive(new int[1], ANY_SOURCE, 0);
            while (!listener.test()) {
                Thread.sleep(1);
            }
            assertThatThrownBy(listener::await).hasMessageContaining("all other ranks of the communicator have left");
            for (int source : new int[] {1, ANY_SOURCE}) {
                assertThat(world.tryProbe(source, 1, new Status())).isTrue();
                assertThatThrownBy(() -> {
                            while (!world.tryProbe(source, 0, new Status())) {
                                Thread.sleep(1);
                            }
                        })
                        .hasFieldOrPropertyWithValue("errno", Errno.ECONNRESET);
            }
            List<PendingRequest> two = List.of(
                    world.startReceive(new int[1], ANY_SOURCE, 0), world.startReceive(new int[1], ANY_SOURCE, 0));
            assertThatThrownBy(two.get(PendingRequest.awaitAny(two))::await).hasMessageContaining("have left");
        });
    }

    @Test
    void thousandsOfCollectivesMayPassOneThatIsUnderWay() {
        on(4, job -> {
            long[] sum = {1};
            Thread.sleep(job.rank() == 1 ? 1000 : 0);
            PendingRequest early = job.world().startAllreduce(Values.of(sum), Values.of(sum), Reduction.SUM);
            if (job.rank() == 2) {
                early.await();
            }
            for (int i = 0; i < 4200; i++) {
                job.world().gatherv(Values.NONE, Parts.of(Values.NONE, new int[4]), 2);
            }
            early.await();
            assertThat(sum).containsExactly(4);
        });
    }

    @Test
    void aUsersReducerSeesTheRanksInOrder() {
        on(3, job -> {
            int[] ints = {job.rank() + 1, 7};
            double[] doubles = {job.rank() + 0.5};
            job.world().allreduce(Values.of(ints), Reducer.ofInts((earlier, _) -> earlier));
            job.world().allreduce(Values.of(doubles), Reducer.ofDoubles((_, later) -> later));
            assertThat(ints).containsExactly(1, 7);
            assertThat(doubles).containsExactly(2.5);
        });
    }

    @Test
    void aColumnOfIntsIsPackedAndUnpacked() {
        int[] matrix = IntStream.range(0, 12).toArray();
        int[] packed = new int[5];
        Values.of(matrix).strided(1, 4, 1, 3).pack(Memory.wrap(packed), Integer.BYTES);
        assertThat(packed).containsExactly(0, 1, 4, 7, 10);
        Values.of(matrix).strided(2, 4, 1, 3).unpack(Memory.wrap(packed), 0);
        assertThat(matrix).containsExactly(0, 1, 0, 3, 4, 1, 6, 7, 4, 9, 10, 7);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100_000})
    void anAllgatherMayTakeItsPartFromAnotherRanksBlock(int count) {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            ranks.run(job -> {
                for (int round = 0; round < 50; round++) {
                    int[] all = new int[2 * count];
                    Arrays.fill(all, job.rank() + 1);
                    if (job.rank() == 0) { // so that the other's part has come before this rank posts its receive
                        job.world().receive(Values.NONE, 1, 0);
                    }
                    PendingRequest gather = job.world()
                            .startAllgather(Values.of(all).slice((1L - job.rank()) * count, count), Values.of(all));
                    if (job.rank() == 1) {
                        job.world().send(Values.NONE, 0, 0);
                    }
                    gather.await();
                    assertThat(IntStream.range(0, all.length).filter(i -> all[i] != i / count + 1))
                            .isEmpty();
                }
            });
        }
    }
}
