package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionFlag;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Ordering;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Section U: buffers that take many messages. */
abstract class MultiReceiveRules extends Rules {
    MultiReceiveRules() {
        super(Capability.MSG, Capability.MULTI_RECV);
    }

    private Buffer post(long context, long size) {
        Buffer buffer = local.buffer(MemoryKind.NATIVE, size);
        local.post(e -> e.tryReceive(
                new Transfer().add(buffer.memory()).context(context).with(TransferFlag.MULTI_RECEIVE)));
        return buffer;
    }

    /** Takes the entries of some messages in a buffer, which may end in any order but must lie in this one. */
    private void expect(long context, Buffer buffer, Message... messages) {
        List<Outcome> parts = Stream.of(messages)
                .map(_ -> local.next(context).success())
                .sorted(Comparator.comparingLong(Outcome::byteOffset))
                .toList();
        for (int i = 0; i < messages.length; i++) {
            Outcome part = parts.get(i);
            assertFalse(part.is(CompletionFlag.RELEASE), "the buffer is released before its messages have ended");
            assertEquals(messages[i].size(), part.byteCount());
            Payload.check(buffer.memory().segment().asSlice(part.byteOffset(), part.byteCount()), messages[i].id());
        }
    }

    private Outcome release(long context) {
        Outcome outcome = local.next(context);
        assertTrue(outcome.is(CompletionFlag.RELEASE), outcome::toString);
        return outcome;
    }

    @Rule("U1")
    void messagesArePackedUntilLessThanTheMinimumIsLeft() {
        need(Ordering.SEND_AFTER_SEND);
        for (boolean expected : new boolean[] {false, true}) {
            reopen((_, builder) -> builder.option(EndpointOption.MIN_MULTI_RECEIVE, 1000L));
            Message[] messages = Message.many(10, i -> plain(i, 1000));
            if (!expected) {
                remote.send(local, messages);
                settle();
            }
            List<Buffer> buffers = List.of(post(0, 4096), post(1, 4096), post(2, 4096));
            if (expected) {
                remote.send(local, messages);
            }
            for (int i = 0; i < 3; i++) {
                expect(i, buffers.get(i), Arrays.copyOfRange(messages, 4 * i, Math.min(10, 4 * i + 4)));
            }
            release(0).success();
            release(1).success();
            remote.sent(messages);
            assertNothingMore();
        }
    }

    @Rule("U2")
    void aMessageThatDoesNotFitTheRestGoesToTheNextBuffer() {
        need(Ordering.SEND_AFTER_SEND);
        Buffer first = post(1, 2 * MIB);
        Buffer second = post(2, 2 * MIB);
        Message[] messages = {plain(1, MIB), plain(2, 8), plain(3, 0), plain(4, 20 * KIB), plain(5, MIB)};
        remote.send(local, messages[0], messages[1], messages[3], messages[4]);
        expect(1, first, messages[0], messages[1], messages[3]);
        release(1).success();
        expect(2, second, messages[4]);
        remote.send(local, messages[2]);
        expect(2, second, messages[2]);
    }

    @Rule("U2")
    void aMessageLongerThanAWholeBufferIsCut() {
        Buffer buffer = post(1, 1000);
        remote.send(local, plain(1, 3000));
        assertEquals(2000, local.next(1).failure(Errno.ETRUNC).discardedBytes());
        release(1).success();
        buffer.check(1);
    }

    @Rule("U3")
    void anIdleBufferThatIsCancelledIsReleasedOnce() {
        Buffer buffer = post(1, 4096);
        assertTrue(local.endpoint().cancel(1));
        release(1).failure(Errno.ECANCELED);
        remote.transfer(local, plain(2, 8));
        buffer.checkUntouched();
        assertNothingMore();
    }

    @Rule("U3")
    void aBufferThatIsCancelledAsDataLandsIsReleasedAfterIt() {
        Buffer buffer = post(1, 20 * MIB);
        Message landing = plain(1, 16 * MIB).in(MemoryKind.HEAP);
        local.setPaused(true);
        remote.send(local, landing);
        testbed.driveUntil(
                "the first bytes",
                () -> local.endpoint().progress() >= 0
                        && buffer.memory().segment().get(JAVA_BYTE, 0) != 0);
        assertTrue(local.endpoint().cancel(1));
        local.setPaused(false);

        expect(1, buffer, landing);
        release(1).failure(Errno.ECANCELED);
        buffer.clear();
        remote.sent(landing);
        remote.transfer(local, plain(2, 8));
        assertNothingMore();
        buffer.checkUntouched();
    }
}
