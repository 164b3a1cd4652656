package io.jfabric.runtime;

import static io.jfabric.runtime.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many threads of each rank in its communicators at once. */
class ThreadsTest {
    private static final int THREADS = 6;
    private static final int ROUNDS = 150;

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void eachThreadGetsItsOwnResults(boolean tcp, boolean virtual) {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                List<Communicator> own =
                        Stream.generate(job.world()::duplicate).limit(THREADS).toList();
                try (ExecutorService threads =
                        virtual ? Executors.newVirtualThreadPerTaskExecutor() : Executors.newCachedThreadPool()) {
                    IntStream.range(0, THREADS)
                            .mapToObj(
                                    id -> CompletableFuture.runAsync(() -> work(job.world(), own.get(id), id), threads))
                            .toList()
                            .forEach(CompletableFuture::join);
                }
            });
        }
    }

    private static void work(Communicator shared, Communicator own, int id) {
        Status status = new Status();
        for (int round = 0; round < ROUNDS; round++) {
            int[] sent = new int[id + (round % 10 == 0 ? 30_000 : 1)];
            Arrays.fill(sent, 1000 * id + round);
            PendingRequest send = shared.startSend(sent, 1 - shared.rank(), id);
            int[] received = new int[sent.length + 5];
            assertThat(shared.receive(received, ANY_SOURCE, id, status)).isEqualTo(sent.length);
            assertThat(status.tag()).isEqualTo(id);
            assertThat(received).startsWith(sent);
            assertThat(own.allreduce(id + round, Reduction.SUM)).isEqualTo(2L * (id + round));
            send.await();
        }
    }

    @Test
    void threadsThatReceiveMessagesOfUnknownSizeEachGetWholeOnes() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            Communicator receiver = ranks.jobs.getLast().world();
            List<PendingRequest> sends = IntStream.range(0, THREADS * 50)
                    .mapToObj(i -> ranks.jobs.getFirst().world().startSend(new byte[i * i], 1, i))
                    .toList();
            List<List<Integer>> tags = Ranks.together(
                    THREADS,
                    _ -> () -> Stream.generate(() -> {
                                Status status = new Status();
                                assertThat(receiver.receiveBytes(0, Communicator.ANY_TAG, status))
                                        .hasSize(status.tag() * status.tag());
                                return status.tag();
                            })
                            .limit(50)
                            .toList());
            assertThat(tags.stream().flatMap(List::stream))
                    .doesNotHaveDuplicates()
                    .hasSize(sends.size());
            PendingRequest.awaitAll(sends);
        }
    }

    @Test
    void aThreadThatWaitsHoldsUpNoOtherAndAnyThreadMayEndARequest() {
        try (Ranks ranks = new Ranks(1, Ranks.SHM)) {
            Communicator world = ranks.jobs.getFirst().world();
            int[] got = new int[1];
            PendingRequest request = world.startReceive(got, 0, 0);
            Ranks.together(3, thread -> () -> {
                if (thread == 0) {
                    Thread.sleep(100); // so that the others are asleep
                    world.sendSynchronous(Values.of(new int[] {7}), 0, 0);
                }
                return assertThat(request.await().byteCount()).isEqualTo(4);
            });
            assertThat(got).containsExactly(7);
        }
    }
}
