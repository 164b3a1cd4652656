package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static io.jfabric.conformance.harness.Message.tagged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.net.FaultyNetwork.Fate;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.packet.PacketType;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a card can do to a protocol. */
class FaultTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    @AutoClose
    private final LogLines log = new LogLines();

    private final FaultyNetwork network = new FaultyNetwork(1);
    private Node sender;
    private Node receiver;

    private void open() {
        sender = testbed.open(network.hints());
        receiver = testbed.open(network.hints());
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE - 4, -5})
    void idsThatWrapKeepTheirOrder(int firstId) {
        network.firstMessageId = firstId;
        network.reorders = true;
        open();
        sender.transfer(receiver, Message.many(200, i -> plain(i, i % 3 * 10_000L)));
        testbed.settle();
        assertThat(receiver.unread()).isEmpty();
    }

    @Test
    void messagesBeyondTheWindowWaitForOneThatIsHeld() {
        open();
        network.fate = header -> header.type.isOrdered() && header.messageId == 0 ? Fate.HOLD : Fate.PASS;
        Message[] messages = Message.many(300, i -> plain(i, i % 50 == 49 ? 20_000 : 8));
        receiver.receive(messages);
        sender.send(receiver, messages);
        sender.successes(40);
        assertThat(receiver.unread()).isEmpty();

        network.fate = _ -> Fate.PASS;
        receiver.received(messages);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 200_000, 2 * Net.MIB})
    void aMessageThatFailsLeavesNoGap(int size) {
        open();
        sender.transfer(receiver, tagged(-1, 8));
        network.fate =
                header -> header.type.isOrdered() && header.type != PacketType.WRITE_ATOMIC && header.messageId == 4
                        ? Fate.FAIL
                        : Fate.PASS;
        Message[] messages = Message.many(10, i -> plain(i, size));
        Message[] survivors =
                Stream.of(messages).filter(message -> message.id() != 3).toArray(Message[]::new);
        receiver.receive(survivors);
        sender.send(receiver, messages);
        receiver.received(survivors);
        sender.sent(survivors);
        sender.next(3).failure(Errno.EOTHER);
    }

    @Test
    void aFailedSegmentFailsThePeersWorkRatherThanLeaveItWaiting() {
        open();
        network.fate = header -> header.type == PacketType.CTS_DATA ? Fate.FAIL : Fate.PASS;
        receiver.receive(plain(1, 200_000));
        sender.send(receiver, plain(1, 200_000));
        sender.next().failure(Errno.EOTHER);
        assertThat(receiver.next().failure(Errno.EPROTO).message()).contains("cut this endpoint off");
        assertThat(log.lines).singleElement().asString().contains("cut off");
    }

    @Test
    void theFirstTryOfEveryPacketMayBeRefused() {
        Set<List<Object>> refused = new HashSet<>();
        network.fate = header -> refused.add(List.of(header.type, header.connectionId)) ? Fate.REFUSE : Fate.PASS;
        open();
        for (CompletionLevel level : List.of(CompletionLevel.INJECT, CompletionLevel.DELIVERY)) {
            for (MemoryKind kind : List.of(MemoryKind.NATIVE, MemoryKind.HEAP)) {
                for (int size : new int[] {8, 20_000, 400_000, 2 * Net.MIB}) {
                    for (Message message : List.of(plain(1, size), tagged(2, size), tagged(3, size))) {
                        receiver.receive(message.in(kind));
                        sender.send(receiver, message.at(level));
                        receiver.received(message);
                        sender.sent(message);
                    }
                    access(size, level);
                }
            }
        }
        sender.send(receiver, tagged(4, 400_000));
        assertThat(sender.endpoint().cancelSend(sender.peer(receiver), 4)).isTrue();
        sender.next(4).failure(Errno.ECANCELED);
        RemoteRegion closed = receiver.share(MemoryKind.HEAP, 8);
        receiver.at(closed, buffer -> buffer.region().close());
        sender.post(e -> e.tryRead(sender.peer(receiver), closed, 0, sender.allocate(8), 0, 8, 0));
        sender.next().failure(Errno.ENOKEY);
        testbed.settle();
        assertThat(List.of(sender.unread(), receiver.unread())).allMatch(List::isEmpty);
        assertThat(EnumSet.complementOf(EnumSet.copyOf(network.packets.keySet())))
                .as("what goes only to or from C, or a failed channel")
                .containsOnly(
                        PacketType.CUT_OFF,
                        PacketType.EAGER_WRITE,
                        PacketType.LONG_CTS_WRITE,
                        PacketType.WRITE_ATOMIC,
                        PacketType.LONG_READ_WRITE,
                        PacketType.RUNT_READ,
                        PacketType.RUNT_READ_TAGGED);
    }

    /** Emulates a write, a read and the three atomics, since the card cannot reach an array. */
    private void access(int size, CompletionLevel level) {
        Peer peer = sender.peer(receiver);
        RemoteRegion region = receiver.share(MemoryKind.HEAP, size);
        Memory source = sender.buffer(MemoryKind.NATIVE, size).fill(size).memory();
        Buffer copy = sender.buffer(MemoryKind.NATIVE, size);
        sender.post(e -> e.tryWrite(
                new Transfer().peer(peer).add(source).addRemote(region, 0, size).level(level)));
        sender.post(e -> e.tryRead(new Transfer()
                .peer(peer)
                .add(copy.memory())
                .addRemote(region, 0, size)
                .with(TransferFlag.FENCE)));
        sender.successes(2);
        copy.check(size);

        long[] former = new long[2];
        sender.post(e -> e.tryAtomic(new Transfer()
                .peer(peer)
                .add(Memory.wrap(new long[] {5}))
                .addRemote(region, 0, 8)
                .atomic(Datatype.INT64, AtomicOperator.WRITE)
                .level(level)));
        sender.post(e -> e.tryCompareAtomic(
                peer, region, 0, Datatype.INT64, AtomicOperator.SWAP_IF_EQUAL, 6, 5, Memory.wrap(former), 0, 0));
        sender.post(e ->
                e.tryFetchAtomic(peer, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, Memory.wrap(former), 8, 0));
        sender.successes(3);
        assertThat(former).containsExactly(5, 6);
    }

    @Test
    void aQueuePairsNextOwnerIsNotCreditedWithItsLastOwnersPackets() {
        open();
        sender.transfer(receiver, tagged(1, 8));
        Peer first = receiver.peer(sender);
        sender.close();
        Node successor = testbed.open(network.hints());
        assertThat(Identity.fromBytes(successor.address().identity()).queuePair())
                .isEqualTo(Identity.fromBytes(first.address().identity()).queuePair());
        Peer second = receiver.peer(successor);
        successor.transfer(receiver, tagged(2, 8));

        receiver.post(e -> e.tryReceiveTagged(second, 3, Memory.NONE, 0, 0, 3));
        receiver.post(e -> e.tryReceiveTagged(3, Memory.NONE, 0, 0, 4));
        network.forge(first.address(), receiver.address(), Forged.eager(first.address(), 1, 3, 0));
        assertThat(receiver.next().success())
                .extracting(Outcome::context, Outcome::source)
                .containsExactly(4L, first.index());

        receiver.peers().remove(first);
        successor.send(receiver, tagged(3, 0));
        assertThat(receiver.next().success())
                .extracting(Outcome::context, Outcome::source)
                .containsExactly(3L, second.index());
        receiver.peers().remove(second);
        receiver.peers().insert(first.address());
        receiver.transfer(successor, tagged(5, Net.MIB));
    }

    @Test
    void aPeerThatIsNeverReadyDoesNotHoldUpTheOthers() {
        open();
        receiver.setPaused(true);
        RemoteRegion region = receiver.share(MemoryKind.HEAP, 8);
        Memory word = sender.allocate(8);
        int accepted = 0;
        for (int misses = 0; misses < 100; ) {
            boolean taken = sender.endpoint().tryInjectWrite(sender.peer(receiver), region, 0, word, 0, 8);
            accepted += taken ? 1 : 0;
            misses = taken ? 0 : misses + 1;
        }
        assertThat(accepted).isBetween(1024, 1024 + 128);
        sender.transfer(testbed.open(network.hints()), plain(1, 500_000), plain(2, 8));
        receiver.setPaused(false);
        sender.transfer(receiver, plain(3, 8));
    }

    @Test
    void aPeerWithoutCreditThatFloodsIsCutOff() {
        sender = testbed.open(network.hints());
        receiver = testbed.open(network.hints().set("FI_UNEXPECTED_BYTES", "0"));
        receiver.post(e -> e.tryReceive(receiver.peer(sender), Memory.NONE, 0, 0, 1));
        int sent = 0;
        for (; receiver.unread().isEmpty(); testbed.drive()) {
            network.forge(sender.address(), receiver.address(), Forged.eager(sender.address(), sent++, 1, 8192));
        }
        assertThat(receiver.next().failure(Errno.EPROTO).message()).contains("more than this endpoint can hold");
        assertThat(sent).isBetween(32_768, 32_770);
        testbed.open(network.hints()).transfer(receiver, plain(2, 8));
    }

    @Test
    void tinySegmentsCountForTheRoomThatTheyTake() {
        sender = testbed.open(network.hints());
        receiver = testbed.open(network.hints().set("FI_UNEXPECTED_BYTES", "0"));
        receiver.post(e -> e.tryReceive(receiver.peer(sender), Memory.NONE, 0, 0, 1));
        long size = 255L * Net.MIB; // which leaves 1 MiB of the limit, and each byte wastes 255 more
        int sent = 0;
        for (; receiver.unread().isEmpty() && sent < 10_000; testbed.drive()) {
            network.forge(
                    sender.address(), receiver.address(), Forged.mediumByte(sender.address(), 0, 1, size, sent++));
        }
        assertThat(sent).isCloseTo(Net.MIB / 255, within(3));
        assertThat(receiver.next().failure(Errno.EPROTO).message()).contains("more than this endpoint can hold");
    }

    @Test
    void malformedPacketsAreCountedAndDropped() {
        open();
        sender.transfer(receiver, plain(1, 8));
        byte[] whole = Forged.eager(sender.address(), 1, 1, 0);
        for (int length = 0; length < 16; length++) {
            network.forge(sender.address(), receiver.address(), Arrays.copyOf(whole, length));
        }
        sender.transfer(receiver, plain(2, 8));
        assertThat(log.lines).hasSize(5).last().asString().contains("16 so far", "cut short");
    }
}
