package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.runtime.StripedEndpointTest.Side;
import io.jfabric.standin.Emulator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hosts that have several emulated cards, or few queue pairs. */
@Tag("slow")
class SeveralCardsTest {
    private static final Hints CARDS = Hints.rdm().provider("efa").fabric("efa");
    private static final int SIZE = 64 << 20;

    @AutoClose
    private final Testbed testbed = new Testbed();

    @TempDir
    private Path network;

    /** Runs a job whose ranks are the threads of one process, and returns the card of each. */
    private List<String> cardsOfRanks(int size, String... knobs) {
        String directory = network.resolve("job").toString();
        Child host = testbed.spawn(Ranks.SHM, Emulator.on(network, knobs));
        return host.call(_ -> Ranks.together(size, rank -> () -> {
            try (Job job = Job.builder()
                    .hints(CARDS)
                    .directory(Path.of(directory), rank, size)
                    .timeout(Duration.ofSeconds(30))
                    .join()) {
                long[] got = {-1};
                CompletableFuture<?> sent = job.async()
                        .sendTaggedAsync(job.peer((rank + 1) % size), 1, Memory.wrap(new long[] {rank}), 0, 8);
                assertThat(job.world().allreduce(rank, Reduction.SUM)).isEqualTo(size * (size - 1) / 2);
                job.async().receiveTagged(null, 1, Memory.wrap(got), 0, 8);
                assertThat(got).containsExactly((rank + size - 1) % size);
                sent.join();
                job.world().barrier();
                return job.domain().info().domainName();
            }
        }));
    }

    @Test
    void ranksSpreadOverTheCardsOfTheirHost() {
        assertThat(cardsOfRanks(8, "EFA_EMULATOR_CARDS=4", "EFA_EMULATOR_MAX_QP=4"))
                .containsExactlyElementsOf(IntStream.range(0, 8)
                        .mapToObj(rank -> "efa_" + rank % 4 + "-rdm")
                        .toList());
    }

    /** As with 192 ranks and 256 queue pairs. */
    @Test
    void aHostStartsWithOneQueuePairForEachRank() {
        assertThat(cardsOfRanks(6, "EFA_EMULATOR_MAX_QP=8")).hasSize(6);
    }

    private Child spawnStriped(String... knobs) {
        Child child = testbed.spawn(
                Ranks.SHM,
                Emulator.on(
                        network,
                        Stream.concat(Stream.of("EFA_EMULATOR_CARDS=4"), Stream.of(knobs))
                                .toArray(String[]::new)));
        child.run(node -> node.keep("side", new Side(Fabric.getInfo(CARDS))));
        return child;
    }

    /** Starts a transfer on another thread, so that both sides run at once. */
    private static void start(Child child, Child other, boolean sends) {
        List<Address> theirs =
                other.call(node -> node.kept("side", Side.class).endpoint.addresses());
        child.run(node -> {
            Side side = node.kept("side", Side.class);
            side.peer = side.endpoint.insert(theirs);
            Buffer buffer = node.keep("buffer", node.buffer(MemoryKind.NATIVE, SIZE));
            assertThat(
                            sends
                                    ? side.endpoint.trySendTagged(
                                            side.peer, 1, buffer.fill(7).memory(), 0, SIZE, 1)
                                    : side.endpoint.tryReceiveTagged(side.peer, 1, buffer.memory(), 0, SIZE, 1))
                    .isTrue();
            Thread.ofPlatform()
                    .daemon()
                    .start(node.keep(
                            "end", new FutureTask<>(() -> side.endpoint.await(side.recorder, 1, Testbed.PATIENCE))));
        });
    }

    private static Outcome end(Child child) {
        return child.call(node -> {
            node.kept("end", FutureTask.class).get();
            return node.kept("side", Side.class).outcomes.get(1L);
        });
    }

    @Test
    void sixtyFourMebibytesTakeAllFourCardsAndArriveWhole() {
        Child sender = spawnStriped();
        Child receiver = spawnStriped("EFA_EMULATOR_REORDER=1");
        start(sender, receiver, true);
        start(receiver, sender, false);
        assertThat(List.of(
                        end(sender).success().byteCount(),
                        end(receiver).success().byteCount()))
                .containsOnly((long) SIZE);
        receiver.run(node -> node.kept("buffer", Buffer.class).check(7));
        sender.run(node -> assertThat(node.kept("side", Side.class).endpoint.statistics())
                .hasSize(4)
                .allMatch(card -> card.bytes("efa.long-cts") + card.bytes("efa.long-read") == SIZE / 4));
    }

    @ParameterizedTest
    @CsvSource({"true,2,5000000", "false,2,5000000", "true,0,5000000", "false,3,1", "true,0,1"})
    void aCardThatFailsFailsTheTransferOnBothSides(boolean atSender, int card, int after) {
        String[] fault = {"EFA_EMULATOR_FAIL_CARD=" + card, "EFA_EMULATOR_FAIL_AFTER=" + after};
        Child sender = atSender ? spawnStriped(fault) : spawnStriped();
        Child receiver = atSender ? spawnStriped() : spawnStriped(fault);
        start(sender, receiver, true);
        start(receiver, sender, false);
        assertThat(List.of(end(sender), end(receiver))).allMatch(outcome -> outcome.errno() != null);
    }
}
