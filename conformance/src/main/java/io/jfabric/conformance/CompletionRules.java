package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Errno;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Section C: queues, and when an operation completes. */
abstract class CompletionRules extends Rules {
    CompletionRules() {
        super(Capability.MSG);
    }

    @Rule("C1")
    void aSmallQueueLosesNoEntryAndKeepsAFailureInItsPlace() {
        need(Ordering.SEND_AFTER_SEND);
        local.setPaused(true);
        Message[] messages = Message.many(100, i -> plain(i, 8).at(CompletionLevel.DELIVERY));
        local.receive(Message.many(100, i -> plain(i, i == 49 ? 4 : 8)));
        remote.send(local, messages);
        testbed.driveUntil(
                "the sends",
                () -> local.endpoint().progress() == 0 && remote.unread().size() == 100);

        local.setPaused(false);
        for (Message message : messages) {
            Outcome outcome = local.next();
            assertEquals(message.id(), outcome.context());
            assertEquals(message.id() == 49 ? Errno.ETRUNC : null, outcome.errno());
        }
        remote.sent(messages);
        assertNothingMore();
    }

    @Rule("C2")
    void aHandlerThatThrowsConsumesOnlyItsOwnEntry() {
        local.setPaused(true);
        local.receive(plain(1, 8), plain(2, 8), plain(3, 8));
        LongStream.of(1, 2, 3).forEach(context -> assertTrue(local.endpoint().cancel(context)));
        List<Outcome> seen = new ArrayList<>();
        assertEquals(0, local.queue().poll(Outcome.recorder(seen::add), 0));
        assertErrno(Errno.ECANCELED, () -> local.queue().poll(_ -> {}, 3));
        assertEquals(1, local.queue().poll(Outcome.recorder(seen::add), 1));
        assertEquals(1, local.queue().poll(Outcome.recorder(seen::add), 3));
        assertEquals(List.of(2L, 3L), seen.stream().map(Outcome::context).toList());
    }

    @Rule("C3")
    void eachDirectionMayHaveItsOwnQueue() {
        reopen((node, builder) ->
                builder.bindTransmit(node.keep("sends", node.domain().openCompletionQueue(1))));
        local.send(remote, plain(1, 8));
        remote.receive(plain(1, 8));
        remote.received(plain(1, 8));
        remote.transfer(local, plain(2, 8));
        CompletionQueue sends = local.kept("sends", CompletionQueue.class);
        testbed.driveUntil("the send", () -> sends.poll(done -> assertEquals(1, done.context()), 8) == 1);
        assertNothingMore();
    }

    @Rule("C4")
    void underSelectiveCompletionOnlyRequestsAndFailuresMakeEntries() {
        need(Ordering.SEND_AFTER_SEND);
        reopen((_, builder) -> builder.selectiveTransmit().selectiveReceive());
        Message[] out = {plain(1, 8), plain(2, MIB), plain(3, 8)};
        remote.receive(out);
        local.send(remote, out[0], out[1]);
        out[2].send(local, out[2].outgoing(local, remote.address()).with(TransferFlag.COMPLETION));
        remote.received(out);
        local.sent(out[2]);

        Message[] in = {plain(4, 8), plain(5, 8), plain(6, 8)};
        local.receive(in[0], in[1].withSize(4));
        in[2].receive(local, in[2].incoming(local).with(TransferFlag.COMPLETION));
        remote.send(local, in);
        local.next(5).failure(Errno.ETRUNC);
        local.received(in[2]);
        in[0].checkBytes(local);
        remote.sent(in);
        assertNothingMore();
    }

    @Rule("C5")
    void aBufferMayBeOverwrittenOnceItsSendHasCompleted() {
        for (MemoryKind kind : kinds()) {
            for (long size : new long[] {8, 40 * KIB, 6 * MIB}) {
                Buffer source = local.buffer(kind, size).fill(1);
                remote.receive(plain(1, size));
                local.post(e -> e.trySend(peer(), source.memory(), 0, size, 1));
                local.next().success();
                source.clear();
                remote.received(plain(1, size));
            }
        }
    }

    @Rule("C6")
    void aTransmittedMessageOutlivesItsSender() {
        Message[] messages = {
            plain(1, 8).at(CompletionLevel.TRANSMIT),
            plain(2, 3 * MIB).in(MemoryKind.HEAP).at(CompletionLevel.TRANSMIT)
        };
        need(Ordering.SEND_AFTER_SEND);
        local.receive(messages);
        remote.send(local, messages);
        remote.sent(messages);
        remote.kill();
        local.received(messages);
    }

    @Rule("C7")
    void aDeliveredMessageIsInItsBufferAndWaitsForThePeerToRun() {
        for (long size : new long[] {0, 8, 40 * KIB, 3 * MIB}) {
            Message message = plain(1, size).at(CompletionLevel.DELIVERY);
            remote.setPaused(true);
            remote.receive(message);
            local.send(remote, message);
            testbed.settle();
            assertEquals(List.of(), local.unread(), "entries before the peer has run");

            remote.setPaused(false);
            local.sent(message);
            remote.setPaused(true);
            remote.run(message::checkBytes);
            remote.setPaused(false);
            remote.received(message);
        }
    }

    @Rule("C7")
    void anInjectThatAsksForDeliveryKeepsItsBytesAndCompletesLate() {
        local.transfer(remote, plain(2, 8));
        remote.setPaused(true);
        remote.receive(plain(1, 8));
        Buffer source = local.buffer(MemoryKind.NATIVE, 8).fill(1);
        local.post(e -> e.trySend(
                transfer(1).add(source.memory()).with(TransferFlag.INJECT).level(CompletionLevel.DELIVERY)));
        source.clear();
        testbed.settle();
        assertEquals(List.of(), local.unread(), "entries before the peer has run");

        remote.setPaused(false);
        local.sent(plain(1, 8));
        remote.received(plain(1, 8));
    }

    @Rule("C8")
    void postsWithMoreCompleteByPollingAlone() {
        need(Ordering.SEND_AFTER_SEND);
        Node other = testbed.open(hints);
        Message[] held = Message.many(3, i -> plain(i, 8));
        remote.receive(held);
        other.receive(plain(3, 8));
        Stream.of(held)
                .forEach(message -> message.send(
                        local, message.outgoing(local, remote.address()).with(TransferFlag.MORE)));
        local.send(other, plain(3, 8));
        local.successes(4);
        remote.received(held);
        other.received(plain(3, 8));
    }

    @Rule("C9")
    void aRefusedPostLeavesNoTrace() {
        need(Ordering.SEND_AFTER_SEND);
        local.transfer(remote, plain(0, 8));
        int size = (int) info.limit(Limit.INJECT_SIZE);
        Buffer source = local.buffer(MemoryKind.NATIVE, size);
        remote.setPaused(true);
        int accepted = 0;
        while (local.endpoint().tryInject(peer(), source.fill(accepted).memory(), 0, size)) {
            assertTrue(++accepted < 1 << 20, "a peer that does not run has been sent a million messages");
        }
        remote.setPaused(false);
        Message[] messages = Message.many(accepted, i -> plain(i, size));
        remote.receive(messages);
        remote.received(messages);
        local.transfer(remote, plain(-1, 8));
        assertNothingMore();
    }
}
