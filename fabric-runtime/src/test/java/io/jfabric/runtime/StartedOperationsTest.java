package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that return without another rank's help, and operations that go on without their own rank's. */
class StartedOperationsTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bothRanksMayStartAllTheirSendsBeforeTheyReceive(boolean tcp) {
        int count = 20_000;
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                Values out = Values.of(new byte[20_000]);
                Values in = Values.of(new byte[20_000]);
                List<PendingRequest> sends = IntStream.range(0, count)
                        .mapToObj(tag -> job.world().startSend(out, 1 - job.rank(), tag))
                        .toList();
                Status status = new Status();
                for (int tag = 0; tag < count; tag++) {
                    job.world().receive(in, 1 - job.rank(), Communicator.ANY_TAG, status);
                    assertThat(status.tag()).isEqualTo(tag);
                }
                PendingRequest.awaitAll(sends);
            });
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSendBeyondTheLimitIsRefusedAndTheRankGoesOn(boolean tcp) {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            Communicator sender = ranks.jobs.getFirst().world();
            Values large = Values.of(new byte[4 << 20]);
            PendingRequest first = sender.startSend(large, 1, 0);
            IntStream.range(1, 250_000).forEach(tag -> sender.startSend(large, 1, tag));
            assertThatThrownBy(() -> sender.startSend(large, 1, 0))
                    .hasFieldOrPropertyWithValue("errno", Errno.ENOMEM)
                    .hasMessageContaining("250000 sends");
            ranks.jobs.getLast().world().receive(new byte[4 << 20], 0, 0);
            first.await();
            assertThat(sender.startSend(large, 1, 0).test()).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void smallSendsReturnWhileTheirReceiverMakesNoCall(boolean tcp) {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            for (Job job : ranks.jobs) { // one after the other
                long[] values = {7L - job.rank()};
                Ranks.together(1, _ -> () -> {
                    job.world().broadcast(Values.of(values), 0);
                    job.world().send(values, 1, 0);
                    return assertThat(values).containsExactly(7);
                });
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aCollectiveAndAMessageGoOnWhileTheirRankMakesNoCall(boolean tcp, boolean confined) {
        CountDownLatch firstHasEnded = new CountDownLatch(1);
        try (Ranks ranks = new Ranks(3, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                try (Arena own = Arena.ofConfined()) {
                    MemorySegment ones =
                            (confined ? own : Arena.ofAuto()).allocate(3 << 20).fill((byte) 1);
                    Values values = Values.of(Memory.wrap(ones), Datatype.INT8);
                    List<PendingRequest> requests = List.of(
                            job.world()
                                    .startAllreduce(values.slice(0, 1 << 20), values.slice(0, 1 << 20), Reduction.SUM),
                            job.world().startSendSynchronous(values.slice(1 << 20, 1 << 20), (job.rank() + 1) % 3, 0),
                            job.world().startReceive(values.slice(2 << 20, 1 << 20), (job.rank() + 2) % 3, 0));
                    if (job.rank() > 0) {
                        firstHasEnded.await();
                    }
                    PendingRequest.awaitAll(requests);
                    firstHasEnded.countDown();
                    assertThat(ones.asSlice(0, 1 << 20).toArray(JAVA_BYTE)).containsOnly(3);
                }
            });
        }
    }

    @Test
    void aSynchronousSendEndsOnlyOnceItIsReceivedAndAPersistentOneStartsAgain() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            int[] value = new int[1];
            PersistentRequest send = PersistentRequest.of(
                    () -> ranks.jobs.getFirst().world().startSendSynchronous(Values.of(value), 1, 0));
            for (int round = 0; round < 3; round++) {
                value[0] = round;
                send.start();
                Message message = ranks.jobs.getLast().world().probeMatched(0, 0);
                assertThatThrownBy(send::start).hasMessageContaining("still under way");
                int[] got = new int[1];
                message.receive(Values.of(got));
                assertThat(PendingRequest.awaitAny(send)).isZero();
                assertThat(got).containsExactly(round);
                assertThatThrownBy(() -> message.receive(Values.of(got))).hasMessageContaining("has been received");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theThreadsOfAnIdleJobComeToRest(boolean tcp) {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> job.world().startReceive(new int[1], Communicator.ANY_SOURCE, 0));
            Ranks.together(1, _ -> () -> {
                for (long before = -1; before != cpuTimeOfJobs(); Thread.sleep(300)) {
                    before = cpuTimeOfJobs();
                }
                return assertThat(cpuTimeOfJobs()).isPositive();
            });
        }
    }

    private static long cpuTimeOfJobs() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("jfabric-job"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
                .sum();
    }

    @Test
    void requestsReuseTheSpaceInWhichTheyStageTheirValues() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int count = 1 << 16;
        Reducer custom = Reducer.ofLongs(Long::sum);
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            ranks.run(job -> {
                Communicator world = job.world();
                Values whole = Values.of(new long[2 * count]);
                long least = Long.MAX_VALUE;
                for (int round = 0; round < 100; round++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    PendingRequest.awaitAll(
                            world.startReceive(whole.strided(0, count, 1, 2), 1 - job.rank(), 0),
                            world.startSend(whole.strided(1, count, 1, 2), 1 - job.rank(), 0));
                    world.startAllreduce(whole, whole, custom).await();
                    least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
                }
                assertThat(least).isLessThan(count);
            });
        }
    }

    @Test
    void aCollectiveThatHasEndedKeepsNoBufferAlive() {
        try (Ranks ranks = new Ranks(1, Ranks.SHM)) {
            ranks.run(job -> {
                WeakReference<long[]> buffer = reduceOnce(job.world());
                System.gc();
                assertThat(buffer.refersTo(null)).isTrue();
            });
        }
    }

    private static WeakReference<long[]> reduceOnce(Communicator world) {
        long[] data = new long[1000];
        world.startAllreduce(Values.of(data), Values.of(data), Reduction.SUM).await();
        return new WeakReference<>(data);
    }
}
