package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Ordering;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import java.util.List;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** Section M: what all messages have in common. {@link TaggedRules} runs these again with tags. */
abstract class MessageRules extends Rules {
    private final boolean tagged;

    MessageRules() {
        this(Capability.MSG);
    }

    MessageRules(Capability family) {
        super(family);
        tagged = family == Capability.TAGGED;
    }

    /** All have one tag, so that only their order matches them. */
    private Message message(long id, long size) {
        return tagged ? plain(id, size).withTag(7) : plain(id, size);
    }

    private Message[] atEachBoundary(MemoryKind kind) {
        long[] sizes = sizes();
        return Message.many(sizes.length, i -> message(i, sizes[i]).in(kind));
    }

    @Rule("M1")
    void anExpectedMessageArrivesWholeAtEveryBoundary() {
        need(Ordering.SEND_AFTER_SEND);
        kinds().forEach(kind -> local.transfer(remote, atEachBoundary(kind)));
        assertNothingMore();
    }

    @Rule("M1")
    void anUnexpectedMessageArrivesWholeAtEveryBoundary() {
        need(Ordering.SEND_AFTER_SEND);
        for (MemoryKind kind : kinds()) {
            Message[] messages = atEachBoundary(kind);
            remote.send(local, messages);
            settle();
            local.receive(messages);
            local.received(messages);
            remote.sent(messages);
        }
        assertNothingMore();
    }

    @Rule("M1")
    void aShorterMessageLeavesTheRestOfItsBuffer() {
        for (long size : new long[] {0, 5, 100 * KIB}) {
            remote.receive(message(1, size + KIB));
            Memory source = local.buffer(MemoryKind.NATIVE, size).fill(1).memory();
            local.post(e ->
                    tagged ? e.trySendTagged(peer(), 7, source, 0, size, 1) : e.trySend(peer(), source, 0, size, 1));
            remote.received(message(1, size));
            local.sent(message(1, size));
        }
    }

    @Rule("M2")
    void buffersOfAnyKindsMayBeCutAnyhowOnEitherSide() {
        boolean withTag = tagged;
        for (MemoryKind head : kinds()) {
            for (MemoryKind body : kinds()) {
                for (int size : new int[] {2, 4016, MIB}) {
                    remote.run(node -> node.keep("iov", new Pieces(node, size, 100, body, head))
                            .receive(node, withTag));
                    Transfer send = new Pieces(local, size, 16, head, body)
                            .fill(size)
                            .addTo(transfer(1).tag(7));
                    message(1, size).send(local, send);
                    remote.run(node -> {
                        assertEquals(size, node.next().success().byteCount());
                        node.kept("iov", Pieces.class).check(size);
                    });
                    local.next(1).success();
                }
            }
        }
    }

    @Rule("M2")
    void theMostBuffersWorkAndOneMoreIsRefused() {
        int count = (int) Math.min(info.limit(Limit.IOV_COUNT), KIB);
        for (int piece : new int[] {1, 50 * KIB}) {
            Memory source = local.buffer(MemoryKind.NATIVE, (long) count * piece)
                    .fill(1)
                    .memory();
            Transfer send = transfer(1).tag(7);
            IntStream.range(0, count).forEach(i -> send.add(source, (long) i * piece, piece));
            Message message = message(1, source.byteSize());
            message.send(local, send);
            remote.receive(message);
            remote.received(message);
            local.sent(message);
            if (count == info.limit(Limit.IOV_COUNT)) {
                assertThrows(IllegalArgumentException.class, () -> message.send(local, send.add(source)));
            }
        }
    }

    @Rule("M3")
    void anInjectsBufferIsFreeOnReturnAndItMakesNoEntry() {
        long limit = info.limit(tagged ? Limit.TAGGED_INJECT_SIZE : Limit.INJECT_SIZE);
        for (MemoryKind kind : kinds()) {
            Buffer source = local.buffer(kind, limit + 1);
            LongPredicate inject = size -> tagged
                    ? local.endpoint().tryInjectTagged(peer(), 7, source.memory(), 0, size)
                    : local.endpoint().tryInject(peer(), source.memory(), 0, size);
            for (long size : new long[] {0, Math.min(1, limit), limit}) {
                source.fill(size);
                local.post(_ -> inject.test(size));
                source.clear();
                remote.receive(message(size, size));
                remote.received(message(size, size));
            }
            assertThrows(IllegalArgumentException.class, () -> inject.test(limit + 1));
        }
        assertNothingMore();
    }

    @Rule("M4")
    void aLongerMessageIsCutAndTheNextOneArrives() {
        for (boolean expected : new boolean[] {true, false}) {
            for (long[] lengths : new long[][] {{8, 4}, {MIB, 1000}, {20 * KIB, 0}, {5 * MIB, 2 * MIB}}) {
                Message whole = message(1, lengths[0]);
                Message cut = whole.withSize(lengths[1]);
                if (expected) {
                    local.receive(cut);
                }
                remote.send(local, whole);
                if (!expected) {
                    settle();
                    local.receive(cut);
                }
                Outcome outcome = local.next(1).failure(Errno.ETRUNC);
                assertEquals(
                        List.of(lengths[1], lengths[0] - lengths[1]),
                        List.of(outcome.byteCount(), outcome.discardedBytes()));
                cut.checkBytes(local);
                remote.sent(whole);
            }
            remote.transfer(local, message(2, 64));
        }
    }

    @Rule(value = "M5", once = true)
    void messagesOfAnySizeAreMatchedInTheOrderOfTheirSends() {
        need(Ordering.SEND_AFTER_SEND);
        Message[] messages = {message(1, 64 * MIB), message(2, 8), message(3, 16 * MIB)};
        local.transfer(remote, messages);

        local.send(remote, messages);
        settle();
        remote.receive(messages);
        remote.received(messages);
        local.sent(messages);
    }

    @Rule("M5")
    void aLongMixedStreamKeepsItsOrder() {
        need(Ordering.SEND_AFTER_SEND);
        Random random = new Random(1);
        local.transfer(remote, Message.many(600, i -> message(i, random.nextInt(1 << random.nextInt(18)))));
    }

    @Rule(value = "M6", needs = Capability.DIRECTED_RECV)
    void aDirectedReceiveTakesOnlyItsPeersMessage() {
        Node other = testbed.open(hints);
        Message wanted = message(1, 8);
        Message stray = message(2, 8);
        wanted.receive(local, wanted.incoming(local).peer(peer()));
        other.send(local, stray);
        settle();
        assertEquals(List.of(), local.unread());

        remote.send(local, wanted);
        local.received(wanted);
        stray.receive(local, stray.incoming(local).peer(local.peer(other)));
        local.received(stray);
    }

    @Rule("M7")
    void remoteDataReachesTheReceiversEntry() {
        long width = info.limit(Limit.DATA_SIZE);
        demand("remote completion data", width > 0, hints.atLeast(Limit.DATA_SIZE, 1));
        long widest = -1L >>> (Long.SIZE - Byte.SIZE * width);
        for (long size : new long[] {0, 8, 40 * KIB, 2 * MIB}) {
            for (long data : new long[] {0, widest}) {
                Message message = message(1, size);
                message.send(local, message.outgoing(local, remote.address()).data(data));
                remote.receive(message);
                Outcome outcome = remote.next().success();
                assertTrue(outcome.is(CompletionFlag.REMOTE_DATA));
                assertEquals(data, outcome.data());
            }
        }
        local.send(remote, message(2, 8));
        remote.receive(message(2, 8));
        assertFalse(remote.next().success().is(CompletionFlag.REMOTE_DATA));
        if (width < Long.BYTES) {
            assertThrows(
                    IllegalArgumentException.class,
                    () -> message(3, 0).send(local, transfer(3).data(widest + 1)));
        }
    }

    @Rule("M8")
    void aCallersMistakeThrowsAndPostsNothing() {
        Message any = message(1, 0);
        Memory memory = local.allocate(8);
        MemoryRegion closed = local.domain().allocate(8);
        closed.close();
        Endpoint endpoint = local.endpoint();
        assertThrows(IndexOutOfBoundsException.class, () -> {
            var _ = tagged
                    ? endpoint.trySendTagged(peer(), 7, memory, 1, 8, 1)
                    : endpoint.trySend(peer(), memory, 1, 8, 1);
        });
        assertThrows(IllegalArgumentException.class, () -> any.send(local, new Transfer().add(memory)));
        assertThrows(
                IllegalArgumentException.class,
                () -> any.send(local, new Transfer().peer(testbed.open(hints).peer(remote))));
        assertThrows(
                IllegalArgumentException.class,
                () -> any.receive(
                        local, new Transfer().add(Memory.wrap(memory.segment().asReadOnly()))));
        assertThrows(
                IllegalStateException.class, () -> any.send(local, transfer(1).add(closed)));
        local.transfer(remote, message(2, 8));
        remote.transfer(local, message(3, 8));
        assertNothingMore();
    }

    @Rule("M9")
    void onlyAnUnmatchedReceiveIsCancelled() {
        local.receive(message(1, 8), message(2, 8), message(3, 8));
        assertTrue(local.endpoint().cancel(2));
        assertFalse(local.endpoint().cancel(2));
        local.next(2).failure(Errno.ECANCELED);

        for (long id : new long[] {1, 3}) {
            remote.send(local, message(id, 8));
            local.received(message(id, 8));
            assertFalse(local.endpoint().cancel(id));
        }
        message(2, 8).target(local).checkUntouched();
    }
}
