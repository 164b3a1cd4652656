package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.tagged;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import java.util.List;

/** Section S: what a server needs of clients that it cannot rely on. */
abstract class ServerRules extends Rules {
    private static final Errno[] CUT_OFF = {Errno.ECONNRESET, Errno.ECONNREFUSED, Errno.EPROTO};

    ServerRules() {
        super(Capability.TAGGED, Capability.DIRECTED_RECV, Capability.SOURCE);
    }

    private void meet() {
        remote.transfer(local, tagged(90, 8).at(CompletionLevel.DELIVERY));
        local.transfer(remote, tagged(91, 8).at(CompletionLevel.DELIVERY));
    }

    private void awaitUnexpected(long count) {
        testbed.driveUntil(
                count + " unexpected messages",
                () -> local.endpoint().statistics().unexpectedMessages() == count);
    }

    @Rule("S1")
    void disconnectingFreesAllThatAPeerHoldsAndLeavesOthersAlone() {
        meet();
        Node bystander = testbed.open(hints);
        bystander.send(local, tagged(1, 8));
        remote.send(local, tagged(2, 8), tagged(3, 4 * MIB));
        awaitUnexpected(3);
        remote.setPaused(true);
        local.send(remote, tagged(4, 4 * MIB));
        local.post(e -> e.tryReceiveTagged(peer(), 5, Memory.NONE, 0, 0, 5));
        local.endpoint().disconnect(peer());

        local.next(4).failure(Errno.ECANCELED);
        local.next(5).failure(Errno.ECANCELED);
        assertEquals(1, local.endpoint().statistics().unexpectedMessages());
        assertEquals(0, local.endpoint().statistics().pendingOperations());
        assertTrue(local.endpoint().statistics().discardedMessages() >= 1);
        remote.setPaused(false);
        remote.next(3).failure(CUT_OFF);
        local.receive(tagged(1, 8));
        local.received(tagged(1, 8));
    }

    @Rule("S2")
    void aSendIsCancelledWithoutThePeerAndLaterReceivesNeverGetIt() {
        meet();
        for (MemoryKind kind : kinds()) {
            remote.setPaused(true);
            local.send(
                    remote,
                    tagged(1, 4 * MIB).in(kind),
                    tagged(2, 4 * MIB).withTag(1).in(kind));
            assertFalse(local.endpoint().cancelSend(peer(), 3));
            assertTrue(local.endpoint().cancelSend(peer(), 1));
            assertFalse(local.endpoint().cancelSend(peer(), 1));
            local.next(1).failure(Errno.ECANCELED);
            remote.setPaused(false);
            local.transfer(remote, tagged(4, 8));
            settle();
            remote.receive(tagged(2, 4 * MIB).withTag(1).in(kind));
            remote.received(tagged(2, 4 * MIB).withTag(1).in(kind));
            local.next(2).success();
            assertFalse(local.endpoint().cancelSend(peer(), 2));
        }
        assertNothingMore();
    }

    @Rule("S2")
    void aReceiveThatMatchesACancelledSendNeverGetsOverwrittenBytes() {
        meet();
        Message message = tagged(1, 4 * MIB);
        remote.receive(message);
        remote.setPaused(true);
        Memory source = Payload.fill(local.allocate(4 * MIB), 1);
        local.post(e -> e.trySendTagged(peer(), 1, source, 0, 4 * MIB, 1));
        assertTrue(local.endpoint().cancelSend(peer(), 1));
        Payload.fill(source, 2);
        local.next(1).failure(Errno.ECANCELED);
        remote.setPaused(false);
        remote.next(1).failure(Errno.EREMOTEIO);
        local.transfer(remote, tagged(2, 4 * MIB));
    }

    @Rule("S5")
    void anAbortedReceiveFreesItsBufferAndItsMessageGoesToTheNext() {
        meet();
        for (MemoryKind kind : kinds()) {
            for (MemoryKind sendersKind : List.of(MemoryKind.HEAP, MemoryKind.NATIVE)) {
                Message first = tagged(1, 4 * MIB).in(sendersKind);
                Message second = tagged(2, 8).withTag(1);
                Buffer target = local.buffer(kind, first.size());
                remote.send(local, first, second);
                awaitUnexpected(2);
                remote.setPaused(true);
                local.post(e -> e.tryReceiveTagged(1, target.memory(), 0, first.size(), 50));
                local.settle();
                boolean aborted = local.endpoint().abort(null, 50);
                assertTrue(aborted || sendersKind == MemoryKind.NATIVE, "only native memory is read without its owner");
                if (aborted) {
                    local.next(50).failure(Errno.ECANCELED);
                    local.post(e -> e.tryReceiveTagged(1, target.memory(), 0, first.size(), 51));
                    assertTrue(local.endpoint().abort(null, 51));
                    assertFalse(local.endpoint().abort(null, 51));
                    local.next(51).failure(Errno.ECANCELED);
                } else {
                    local.next(50).success();
                }
                target.clear();

                remote.setPaused(false);
                remote.sent(first, second);
                Message[] left = aborted ? new Message[] {first, second} : new Message[] {second};
                local.receive(left);
                local.received(left);
                target.checkUntouched();
            }
        }
        assertEquals(0, local.endpoint().statistics().pendingOperations());
        assertNothingMore();
    }

    @Rule("S3")
    void aDepartureIsReportedOnceAndAfterThePeersLastMessage() {
        reopen((_, builder) -> builder.option(EndpointOption.REPORT_DEPARTURES, true));
        meet();
        Address address = remote.address();
        local.receive(tagged(1, 8));
        remote.send(local, tagged(1, 8).at(CompletionLevel.TRANSMIT));
        remote.next(1).success();
        remote.kill();

        assertEquals(1, local.next().success().context());
        Outcome departure = local.next().failure(CUT_OFF);
        assertTrue(departure.is(CompletionFlag.DEPARTURE));
        assertEquals(0, departure.context());
        assertEquals(address, departure.sourceAddress());
        testbed.settle();
        assertEquals(List.of(), local.unread());
    }

    @Rule("S4")
    void aProbeEndsWhenAMessageWaitsAndLeavesIt() {
        meet();
        for (long size : new long[] {8, 4 * MIB}) {
            local.post(e -> e.tryProbe(new Transfer().tag(1).context(10)));
            local.post(e -> e.tryProbe(new Transfer().tag(2).context(11)));
            remote.send(local, tagged(1, size));
            assertEquals(size, local.next(10).success().byteCount());
            local.post(e -> e.tryProbe(transfer(12).ignore(-1)));
            assertEquals(1, local.next(12).success().tag());
            assertTrue(local.endpoint().cancel(11));
            local.next(11).failure(Errno.ECANCELED);
            local.receive(tagged(1, size));
            local.received(tagged(1, size));
            remote.next(1).success();
        }
        local.post(e -> e.tryProbe(transfer(13)));
        remote.kill();
        local.next(13).failure(CUT_OFF);
    }
}
