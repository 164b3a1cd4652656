package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jfabric.CompletionHandler;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StripedEndpointTest {
    private static final int MIB = 1 << 20;

    /** A striped endpoint with its one peer, and what has ended there. */
    static final class Side implements AutoCloseable {
        final StripedEndpoint endpoint;
        final Map<Long, Outcome> outcomes = new HashMap<>();
        final CompletionHandler recorder = Outcome.recorder(
                outcome -> assertThat(outcomes.put(outcome.context(), outcome)).isNull());
        Peer peer;

        Side(List<Info> cards) {
            endpoint = StripedEndpoint.open(cards);
        }

        void send(long tag, Memory memory, long context) {
            assertThat(endpoint.trySendTagged(peer, tag, memory, 0, memory.byteSize(), context))
                    .isTrue();
        }

        byte[] receive(long tag, int room, long context) {
            byte[] bytes = new byte[room];
            assertThat(endpoint.tryReceiveTagged(peer, tag, Memory.wrap(bytes), 0, room, context))
                    .isTrue();
            return bytes;
        }

        @Override
        public void close() {
            endpoint.close();
        }
    }

    @AutoClose
    private final Testbed testbed = new Testbed();

    @AutoClose
    private Side from;

    @AutoClose
    private Side to;

    private void open(boolean tcp) {
        List<Info> cards = Collections.nCopies(3, Fabric.require(tcp ? Ranks.TCP : Ranks.SHM));
        from = new Side(cards);
        to = new Side(cards);
        from.peer = from.endpoint.insert(to.endpoint.addresses());
        to.peer = to.endpoint.insert(from.endpoint.addresses());
    }

    private Outcome end(Side side, long context) {
        testbed.driveUntil("operation " + context, () -> {
            from.endpoint.poll(from.recorder, 9);
            to.endpoint.poll(to.recorder, 9);
            return side.outcomes.containsKey(context);
        });
        return side.outcomes.get(context);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void messagesOfOneTagMatchInOrderWhateverTheirSizes(boolean tcp) {
        open(tcp);
        int[] sizes = {7 * MIB + 1, 0, 2 * MIB, 8, 2 * MIB - 1, 3 * MIB + 4097};
        IntStream.range(0, sizes.length).forEach(i -> from.send(5, Memory.wrap(Payload.bytes(i, sizes[i])), i));
        List<byte[]> targets = IntStream.range(0, sizes.length)
                .mapToObj(i -> to.receive(5, sizes[i] + 1, i))
                .toList();
        for (int i = 0; i < sizes.length; i++) {
            assertThat(List.of(
                            end(to, i).success().byteCount(),
                            end(from, i).success().byteCount()))
                    .containsOnly((long) sizes[i]);
            assertThat(Arrays.mismatch(targets.get(i), Arrays.copyOf(Payload.bytes(i, sizes[i]), sizes[i] + 1)))
                    .isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @CsvSource({"100,10", "6291456,0", "6291456,3000001"})
    void aShortBufferGetsTheStartAndCostsNothingElse(int size, int room) {
        open(false);
        from.send(1, Memory.wrap(Payload.bytes(1, size)), 1);
        byte[] target = to.receive(1, room, 1);
        assertThat(end(to, 1).failure(Errno.ETRUNC).discardedBytes()).isEqualTo(size - room);
        assertThat(Arrays.mismatch(target, Payload.bytes(1, size))).isEqualTo(room);
        end(from, 1).success();
        from.send(2, Memory.NONE, 2);
        to.receive(2, 0, 2);
        end(to, 2).success();
    }

    /** The receive comes only after the sender has given up, so no loss of a connection is there to fail it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedStripeFailsAllLaterOperationsOnBothSides(boolean tcp) {
        open(tcp);
        from.send(1, Memory.NONE, 1);
        to.receive(1, 0, 1);
        end(to, 1).success();
        from.send(2, Memory.wrap(new byte[6 * MIB]), 2);
        try (Arena arena = Arena.ofShared()) {
            from.send(3, Memory.wrap(arena.allocate(6 * MIB)), 3);
        }
        to.receive(3, 6 * MIB, 3);
        assertThat(List.of(end(from, 2), end(from, 3), end(to, 3))).allMatch(outcome -> outcome.errno() != null);
        to.receive(2, 6 * MIB, 2);
        to.receive(4, 8, 4);
        from.send(4, Memory.NONE, 4);
        assertThat(List.of(end(to, 2), end(to, 4), end(from, 4))).allMatch(outcome -> outcome.errno() != null);
    }

    @Test
    void aWaitEndsWithAMessageOrItsTime() throws InterruptedException {
        open(false);
        to.receive(1, 4 * MIB, 1);
        assertThat(to.endpoint.await(to.recorder, 1, Duration.ofMillis(300))).isZero();
        CompletableFuture<Integer> sent = CompletableFuture.supplyAsync(
                () -> {
                    from.send(1, Memory.wrap(new byte[4 * MIB]), 1);
                    try {
                        return from.endpoint.await(from.recorder, 1, Testbed.PATIENCE);
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                },
                CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));
        assertThat(List.of(to.endpoint.await(to.recorder, 1, Testbed.PATIENCE), sent.join()))
                .containsOnly(1);
        to.outcomes.get(1L).success();
    }

    @Test
    void misuseIsRefusedAtThePost() {
        open(false);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> from.send(-1, Memory.NONE, 0))
                .withMessageContaining("negative");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> from.endpoint.insert(to.endpoint.addresses().subList(0, 2)))
                .withMessageContaining("2 cards");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> from.endpoint.trySendTagged(to.peer, 0, Memory.NONE, 0, 0, 0));
        assertThatIllegalArgumentException().isThrownBy(() -> StripedEndpoint.open(List.of()));
    }
}
