package io.jfabric.verbs;

import static io.jfabric.conformance.harness.Message.tagged;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.Garbage;
import io.jfabric.standin.VerbsCards;
import io.jfabric.standin.VerbsCards.Count;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of connections, and what they ask of the card, on the stand-in. */
class ConnectionTest {
    private static final Hints HINTS = Cards.on("ib_0:2");
    private static final int MIB = 1 << 20;

    private final Testbed testbed = new Testbed();

    @BeforeAll
    static void install() {
        VerbsCards.install();
    }

    @AfterEach
    void nothingIsLeftOnTheCard() {
        VerbsCards.loseDatagrams(0);
        testbed.close();
        VerbsCards.setFailed("ib_1", false);
        assertThat(VerbsCards.count(Count.OBJECTS)).isZero();
    }

    private static void meet(Node one, Node other) {
        one.transfer(other, tagged(90, 8).at(CompletionLevel.DELIVERY));
        other.transfer(one, tagged(91, 8).at(CompletionLevel.DELIVERY));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 25})
    void allCallEachOtherAtOnceAlthoughNoticesAreLost(int percent) {
        VerbsCards.loseDatagrams(percent);
        List<Node> nodes = Stream.generate(() -> testbed.open(HINTS.set("FI_VERBS_CONNECT_TIMEOUT", "60s")))
                .limit(5)
                .toList();
        long before = VerbsCards.count(Count.CONNECTIONS);
        for (int from = 0; from < nodes.size(); from++) {
            for (int to = 0; to < nodes.size(); to++) {
                nodes.get(from).send(nodes.get(to), tagged(100 + 10 * from + to, 2000));
            }
        }
        for (int to = 0; to < nodes.size(); to++) {
            for (int from = 0; from < nodes.size(); from++) {
                Message message = tagged(100 + 10 * from + to, 2000);
                nodes.get(from).sent(message);
                nodes.get(to).receive(message);
                nodes.get(to).received(message);
            }
        }
        assertThat(VerbsCards.count(Count.CONNECTIONS) - before).isEqualTo(25);
    }

    @Test
    void aFirstMessageLeavesAlthoughNeitherSidePolls() {
        Node sender = testbed.open(HINTS);
        Node receiver = testbed.open(HINTS);
        sender.setPaused(true);
        sender.send(receiver, tagged(1, 8));
        receiver.receive(tagged(1, 8));
        receiver.received(tagged(1, 8));
    }

    @Test
    void aCallerWithoutTheSecretGetsNoConnection() {
        Node caller = testbed.open(HINTS.set("FI_VERBS_CONNECT_TIMEOUT", "1s"));
        Address real = testbed.open(HINTS).address();
        Peer guessed =
                caller.peer(Address.of(real.format(), real.identity(), real.route(), new byte[real.secret().length]));
        long before = VerbsCards.count(Count.QUEUE_PAIRS);
        caller.post(e -> e.trySend(guessed, Memory.NONE, 0, 0, 1));
        caller.next(1).failure(Errno.ECONNREFUSED);
        assertThat(VerbsCards.count(Count.QUEUE_PAIRS)).isEqualTo(before);
    }

    @Test
    void aKeyIsOfNoUseOnAConnectionToAnotherEndpointOfTheDomain() {
        Node initiator = testbed.open(HINTS);
        Node owner = testbed.open(HINTS);
        Endpoint sibling = owner.domain()
                .endpoint()
                .bind(owner.peers())
                .bind(owner.queue())
                .enable();
        RemoteRegion real = owner.share(MemoryKind.NATIVE, 64);
        RemoteRegion moved = RemoteRegion.of(
                sibling.address(),
                64,
                Set.of(RemoteAccess.WRITE),
                real.baseAddress(),
                real.deviceKey(),
                real.key(),
                real.traits());
        initiator.post(e -> e.tryWrite(initiator.peer(sibling.address()), moved, 0, initiator.allocate(64), 0, 64, 1));
        initiator.next(1).failure(Errno.EACCES);
        owner.at(real, Buffer::checkUntouched);
    }

    @Test
    void aWrongKeyFailsAloneAndTheWritesAroundItRunOnce() {
        Node initiator = testbed.open(HINTS);
        Node target = testbed.open(HINTS);
        RemoteRegion open = target.share(MemoryKind.NATIVE, 64);
        RemoteRegion closed = target.share(MemoryKind.NATIVE, 64);
        target.at(closed, buffer -> buffer.region().close());
        meet(initiator, target);
        target.setPaused(true);
        Memory source = initiator.allocate(64);
        for (int i = 1; i <= 30; i++) {
            Transfer write = new Transfer()
                    .peer(initiator.peer(target))
                    .add(source)
                    .addRemote(i % 7 == 0 ? closed : open, 0, 64)
                    .data(i)
                    .context(i);
            initiator.post(e -> e.tryWrite(write));
        }
        for (int i = 1; i <= 30; i++) {
            assertThat(initiator.next(i).errno()).isEqualTo(i % 7 == 0 ? Errno.EACCES : null);
        }
        target.setPaused(false);
        assertThat(target.successes(26))
                .extracting(Outcome::data)
                .isEqualTo(LongStream.rangeClosed(1, 30)
                        .filter(i -> i % 7 != 0)
                        .boxed()
                        .toList());
        testbed.settle();
        assertThat(target.unread()).isEmpty();
    }

    @Test
    void aSenderClosesIdleConnectionsPastItsBoundAndLosesNothing() {
        Node hub = testbed.open(HINTS.set("FI_VERBS_MAX_CONNECTIONS", "2"));
        List<Node> spokes = Stream.generate(() -> testbed.open(HINTS)).limit(5).toList();
        spokes.forEach(spoke -> meet(hub, spoke));
        spokes.forEach(spoke -> spoke.setPaused(true));
        long before = VerbsCards.count(Count.CONNECTIONS);
        Message[] messages = Message.many(8, i -> tagged(i + 1, 8).withTag(7));
        for (Message message : messages) {
            for (Node spoke : spokes) {
                hub.send(spoke, message);
                hub.sent(message);
            }
        }
        assertThat(VerbsCards.count(Count.CONNECTIONS) - before).isGreaterThan(messages.length);
        for (Node spoke : spokes) {
            spoke.setPaused(false);
            spoke.receive(messages);
            spoke.received(messages);
        }
    }

    @Test
    void aReceiverHasIdleCallersCloseTheirsAndTheyCanGoOn() {
        Node hub = testbed.open(HINTS.set("FI_VERBS_MAX_CONNECTIONS", "2"));
        List<Node> spokes = Stream.generate(() -> testbed.open(HINTS)).limit(6).toList();
        long idle = VerbsCards.count(Count.QUEUE_PAIRS);
        spokes.forEach(spoke -> meet(hub, spoke));
        testbed.driveUntil("two connections each way", () -> VerbsCards.count(Count.QUEUE_PAIRS) <= idle + 8);
        spokes.forEach(spoke -> meet(hub, spoke));
    }

    @Test
    void sendsThatWaitForAReceiverWhichDoesNotPollAllArriveInOrder() {
        Node sender = testbed.open(HINTS.set("FI_VERBS_TX_SIZE", "8"));
        Node receiver = testbed.open(HINTS.set("FI_VERBS_RX_SIZE", "32"));
        meet(sender, receiver);
        receiver.setPaused(true);
        Message[] messages =
                Message.many(100, i -> tagged(i + 100, i % 3 == 0 ? 200 : 8).withTag(7));
        sender.send(receiver, messages);
        testbed.settle();
        receiver.setPaused(false);
        receiver.receive(messages);
        receiver.received(messages);
        sender.sent(messages);
    }

    @Test
    void aCardThatFailsEndsTheOperationsOnBothSides() {
        Node doomed = testbed.open(Cards.on("ib_1:1"));
        Node survivor = testbed.open(HINTS);
        meet(doomed, survivor);
        doomed.send(survivor, tagged(1, MIB));
        survivor.post(e -> e.tryReceiveTagged(survivor.peer(doomed), 2, Memory.NONE, 0, 0, 2));
        VerbsCards.setFailed("ib_1", true);

        assertThat(doomed.next(1).failure(Errno.ECONNRESET).message()).contains("ib_1 has failed");
        assertThat(survivor.next(2).failure(Errno.ECONNRESET).message()).contains("LID 12", "has died", "FI_VERBS_TOS");
        doomed.send(survivor, tagged(3, 8));
        doomed.next(3).failure(Errno.ECONNREFUSED);
    }

    @Test
    void injectsThatALostConnectionStillHeldAreReported() {
        Node sender = testbed.open(HINTS);
        Node receiver = testbed.open(Cards.on("ib_1:1").set("FI_VERBS_RX_SIZE", "32"));
        meet(sender, receiver);
        receiver.setPaused(true);
        for (int i = 0; i < 40; i++) {
            sender.post(e -> e.tryInject(sender.peer(receiver), Memory.NONE, 0, 0));
        }
        VerbsCards.setFailed("ib_1", true);
        assertThat(sender.next().failure(Errno.ECONNRESET).message()).contains("may not have arrived");
    }

    @Test
    void aShortMessageIsOneInlinePostAndALongOneOneRead() {
        Node sender = testbed.open(HINTS);
        Node receiver = testbed.open(HINTS);
        meet(sender, receiver);
        sender.transfer(receiver, tagged(1, MIB));
        Map<Count, Long> before =
                Stream.of(Count.values()).collect(Collectors.toMap(count -> count, VerbsCards::count));
        ToLongFunction<Count> since = count -> VerbsCards.count(count) - before.get(count);
        for (int i = 0; i < 1600; i++) {
            receiver.post(e -> e.tryReceive(Memory.NONE, 0, 0, 2));
            sender.post(e -> e.tryInject(sender.peer(receiver), Memory.NONE, 0, 0));
            receiver.next(2).success();
        }
        // A few more grant credit, or are the probes that time brings.
        assertThat(since.applyAsLong(Count.INLINED)).isBetween(1600L, 1700L);
        assertThat(since.applyAsLong(Count.POSTS)).isLessThan(1800);
        assertThat(since.applyAsLong(Count.SIGNALLED)).isLessThan(200);
        assertThat(since.applyAsLong(Count.REFILLS)).isLessThan(200);
        sender.transfer(receiver, tagged(3, 16 * MIB));
        assertThat(since.applyAsLong(Count.RDMA)).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 20_000, MIB})
    void theDataPathAllocatesNothing(int size) {
        Node node = testbed.open(HINTS.threading(Threading.DOMAIN));
        node.transfer(node, tagged(1, 8));
        assertThat(Garbage.least(node.domain(), node.endpoint(), node.queue(), node.peer(node), size))
                .isZero();
    }
}
