package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static io.jfabric.conformance.harness.Message.tagged;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.Envelope;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Payload;
import java.util.List;
import java.util.stream.IntStream;

/** Section T: tags, peeking and claiming; and section M with tags. */
abstract class TaggedRules extends MessageRules {
    private final Envelope envelope = new Envelope();

    TaggedRules() {
        super(Capability.TAGGED);
    }

    @Rule("T1")
    void everyBitOfATagCounts() {
        Message[] messages =
                Message.many(Long.SIZE + 1, bit -> plain(bit, 8).withTag(bit == Long.SIZE ? 0 : 1L << bit));
        Message[] reversed = List.of(messages).reversed().toArray(Message[]::new);
        remote.receive(reversed);
        local.send(remote, messages);
        remote.received(messages);

        local.send(remote, messages);
        settle();
        remote.receive(reversed);
        remote.received(messages);
    }

    @Rule(value = "T1", needs = Capability.MSG)
    void taggedAndUntaggedNeverMatch() {
        Message withTag = plain(1, 8).withTag(0);
        withTag.receive(local, withTag.incoming(local).ignore(-1));
        remote.send(local, plain(2, 8));
        settle();
        assertEquals(List.of(), local.unread());

        local.receive(plain(2, 8), plain(3, 8));
        remote.send(local, withTag);
        local.received(withTag, plain(2, 8));
        assertTrue(local.endpoint().cancel(3));
    }

    @Rule("T2")
    void theOldestReceiveThatAcceptsAMessageGetsIt() {
        need(Ordering.SEND_AFTER_SEND);
        Message masked = plain(1, 8).withTag(0x1A5);
        Message exact = plain(2, 8).withTag(0x1A5);
        Message any = plain(3, 8).withTag(0x2A5);
        masked.receive(local, masked.incoming(local).tag(0x1FF).ignore(0xFF));
        local.receive(exact);
        any.receive(local, any.incoming(local).tag(0).ignore(-1));
        remote.send(local, any, masked, exact);
        local.received(masked, exact, any);

        remote.send(local, any, masked, exact);
        settle();
        masked.receive(local, masked.incoming(local).tag(0x100).ignore(0xFF));
        any.receive(local, any.incoming(local).tag(0).ignore(-1));
        local.receive(exact);
        local.received(masked, exact, any);
    }

    @Rule(value = "T3", once = true)
    void thousandsOfUnwantedMessagesDoNotHoldBackAWantedOne() {
        for (int size : new int[] {512, 64 * KIB}) {
            Memory source = local.buffer(MemoryKind.NATIVE, size).fill(1).memory();
            IntStream.range(0, 5000).forEach(_ -> local.post(e -> e.trySendTagged(peer(), 1, source, 0, size, 1)));
            local.send(remote, tagged(2, size));
            remote.receive(tagged(2, size));
            remote.received(tagged(2, size));
            remote.run(node -> {
                Buffer target = node.buffer(MemoryKind.NATIVE, size);
                IntStream.range(0, 5000)
                        .forEach(_ -> node.post(e -> e.tryReceiveTagged(1, target.memory(), 0, size, 1)));
                node.successes(5000);
                target.check(1);
            });
            local.successes(5001);
        }
    }

    @Rule("T4")
    void aLoopOfPeeksFindsALateMessageAndLeavesIt() {
        Transfer filter = new Transfer().tag(0x100).ignore(0xFF);
        for (long size : new long[] {0, 8, 40 * KIB, MIB}) {
            Message message = tagged(0x123, size);
            for (int i = 0; i < 20_000; i++) {
                assertFalse(local.endpoint().peek(filter, envelope));
                testbed.drive();
            }
            remote.send(local, message);
            testbed.driveUntil("the peek", () -> local.endpoint().peek(filter, envelope));
            assertEquals(List.of(0x123L, size), List.of(envelope.tag(), envelope.byteCount()));
            assertFalse(local.endpoint().peek(new Transfer().tag(0x124), envelope));
            assertTrue(local.endpoint().peek(filter, envelope));
            local.receive(message);
            local.received(message);
        }
    }

    @Rule("T5")
    void aClaimedMessageGoesOnlyToItsClaim() {
        for (long size : new long[] {8, MIB}) {
            Message first = plain(1, size).withTag(5);
            Message second = plain(2, size).withTag(5);
            remote.send(local, first);
            claim(5);
            local.receive(second);
            remote.send(local, second);
            local.received(second);

            Transfer receive = first.incoming(local);
            local.post(e -> e.tryReceiveClaimed(envelope, receive));
            local.received(first);
            assertThrows(IllegalArgumentException.class, () -> local.endpoint().tryReceiveClaimed(envelope, receive));
            remote.sent(first, second);
        }
    }

    @Rule("T6")
    void aDiscardedMessageIsGoneAndItsSendCompletes() {
        for (long size : new long[] {8, 40 * KIB, MIB}) {
            remote.send(local, tagged(5, size));
            claim(5);
            local.endpoint().discard(envelope);
            remote.sent(tagged(5, size));
            assertFalse(local.endpoint().peek(new Transfer().tag(5), envelope));
        }
        assertNothingMore();
    }

    private void claim(long tag) {
        testbed.driveUntil("the claim", () -> local.endpoint().claim(new Transfer().tag(tag), envelope));
    }

    /** As many buffers as are allowed lie over the same memory, so that the test needs little of it. */
    @Rule(value = "M1", once = true)
    void aMessagePastTwoGibibytesArrivesWhole() {
        long size = (1L << 31) + 100;
        demand("messages past 2 GiB", info.limit(Limit.MESSAGE_SIZE) >= size, hints.atLeast(Limit.MESSAGE_SIZE, size));
        int count = (int) Math.min(info.limit(Limit.IOV_COUNT), 8);
        long piece = size / count;
        long last = size - (count - 1) * piece;
        remote.run(node -> {
            Transfer receive = new Transfer();
            Memory scratch = node.allocate(count > 1 ? piece : 0);
            IntStream.range(1, count).forEach(_ -> receive.add(scratch));
            receive.add(node.keep("last", node.allocate(last)));
            node.post(e -> e.tryReceiveTagged(receive));
        });
        Memory source = Payload.fill(local.allocate(last), 1);
        Transfer send = transfer(1);
        IntStream.range(1, count).forEach(_ -> send.add(source, 0, piece));
        send.add(source);
        local.post(e -> e.trySendTagged(send));
        assertEquals(size, remote.next().success().byteCount());
        assertEquals(size, local.next().success().byteCount());
        remote.run(node -> Payload.check(node.kept("last", Memory.class), 1));
    }
}
