package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Floods, and sizes at the far end. */
class BoundsTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    @Test
    void sendsPendUpToTheStatedLimitAndAreThenRefused() {
        Node sender = testbed.open(Shm.HINTS);
        Node receiver = testbed.open(Shm.HINTS);
        Memory message = sender.allocate(20 * Shm.KIB);
        long limit = sender.domain().info().limit(Limit.PENDING_SENDS);
        long accepted = LongStream.range(0, limit + 10)
                .filter(i ->
                        sender.endpoint().trySendTagged(sender.peer(receiver), 1, message, 0, message.byteSize(), i))
                .count();
        assertThat(accepted).isEqualTo(limit).isGreaterThanOrEqualTo(8192);
        Memory target = receiver.allocate(message.byteSize());
        LongStream.range(0, limit).forEach(_ -> Shm.receive(receiver, 1, target));
        assertThat(sender.successes((int) limit)).extracting(Outcome::context).doesNotHaveDuplicates();
    }

    @Test
    void aFullQueueRefusesPostsUntilItIsRead() {
        Node sender = testbed.open(Shm.HINTS);
        Node receiver = testbed.open(Shm.HINTS);
        Peer peer = sender.peer(receiver);
        sender.setPaused(true);
        int accepted = 0;
        while (sender.endpoint().trySend(peer, Memory.NONE, 0, 0, accepted)) {
            accepted++;
            receiver.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0));
            receiver.next().success();
        }
        assertThat(accepted).isEqualTo(262_144);
        assertThat(sender.queue().poll(_ -> {}, Integer.MAX_VALUE)).isEqualTo(accepted);
        assertThat(sender.endpoint().trySend(peer, Memory.NONE, 0, 0, 0)).isTrue();
    }

    /** Eight buffers over the same memory make the message, so that the test needs little of it. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessagePastFourGibibytesArrivesWhole(boolean noPull) {
        long piece = 512L * Shm.MIB + 13;
        Hints hints = Shm.HINTS.set("FI_SHM_DISABLE_CMA", String.valueOf(noPull));
        Node sender = testbed.open(hints);
        Node receiver = testbed.open(hints);
        Memory source = Payload.fill(sender.allocate(piece), 1);
        Memory scratch = receiver.allocate(piece);
        Memory last = receiver.allocate(piece);
        Transfer send = new Transfer().peer(sender.peer(receiver));
        Transfer receive = new Transfer();
        for (int i = 0; i < 8; i++) {
            send.add(source);
            receive.add(i == 7 ? last : scratch);
        }
        sender.post(e -> e.trySend(send));
        receiver.post(e -> e.tryReceive(receive));
        while (receiver.unread().isEmpty()) {
            testbed.drive();
        }
        assertThat(receiver.next().success().byteCount()).isEqualTo(8 * piece).isGreaterThan(1L << 32);
        assertThat(sender.next().success().byteCount()).isEqualTo(8 * piece);
        Payload.check(last, 1);
    }
}
