package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which the bytes of a rendezvous move, and their meeting. */
class LargeMessageTest {
    private static final int SIZE = 3 * Shm.MIB + 5;
    private static final String PATH = "FI_SHM_LARGE_PATH";
    private static final List<MemoryKind> KINDS = List.of(MemoryKind.NATIVE, MemoryKind.HEAP, MemoryKind.ALLOCATED);

    @AutoClose
    private final Testbed testbed = new Testbed();

    private static long bytes(Node node, String protocol) {
        return node.endpoint().statistics().bytes("shm." + protocol);
    }

    @ParameterizedTest
    @CsvSource({
        "NATIVE,NATIVE,true",
        "NATIVE,NATIVE,false",
        "NATIVE,HEAP,true",
        "NATIVE,HEAP,false",
        "ALLOCATED,HEAP,true",
        "ALLOCATED,ALLOCATED,true",
        "ALLOCATED,ALLOCATED,false"
    })
    void aSenderThatComputesAfterItsPostDoesNotStallTheReceiver(MemoryKind from, MemoryKind to, boolean expected) {
        Node sender = testbed.open(Shm.HINTS);
        Node receiver = testbed.open(Shm.HINTS);
        Shm.transfer(sender, receiver, 1, 8);
        Buffer target = receiver.buffer(to, SIZE);
        sender.setPaused(true);
        Shm.send(
                sender, receiver.address(), 2, sender.buffer(from, SIZE).fill(2).memory());
        if (!expected) {
            testbed.settle();
        }
        Shm.receive(receiver, 2, target.memory());
        receiver.next(2).success();
        target.check(2);

        long streamed = bytes(receiver, "received-by-stream");
        assertThat(streamed > 0)
                .as("the chunks of the post were used")
                .isEqualTo(expected && from == MemoryKind.NATIVE);
        assertThat(bytes(receiver, from == MemoryKind.NATIVE ? "received-by-pull" : "received-by-mapping"))
                .isEqualTo(SIZE - streamed);
        sender.setPaused(false);
        sender.next(2).success();
    }

    @ParameterizedTest
    @CsvSource({"pull,pull", "' Pull ',pull", "stream,stream", "STREAM,stream"})
    void theSettingForcesAPath(String value, String path) {
        Node sender = testbed.open(Shm.HINTS.set(PATH, value));
        Node receiver = testbed.open(Shm.HINTS.set(PATH, value));
        Shm.transfer(sender, receiver, 1, 8);
        Memory target = Shm.receive(receiver, 2, receiver.allocate(SIZE));
        sender.setPaused(true);
        Shm.send(sender, receiver.address(), 2, Payload.fill(sender.allocate(SIZE), 2));
        testbed.settle();
        sender.setPaused(false);
        receiver.next(2).success();
        Payload.check(target, 2);
        assertThat(bytes(receiver, "received-by-" + path)).isEqualTo(SIZE);
    }

    @ParameterizedTest
    @CsvSource({"0,1", "8,39", "8,40", "4090,2", "16,0"})
    void aPullIsWholeWhereverItsTwoEndsLieInTheirPages(int from, int to) {
        Node sender = testbed.open(Shm.HINTS.set(PATH, "pull"));
        Node receiver = testbed.open(Shm.HINTS.set(PATH, "pull"));
        MemorySegment source = Arena.ofAuto().allocate(from + SIZE, 4096).asSlice(from);
        MemorySegment target = Arena.ofAuto().allocate(to + SIZE, 4096).asSlice(to);
        Memory received = Shm.receive(receiver, 2, Memory.wrap(target));
        Shm.send(sender, receiver.address(), 2, Payload.fill(Memory.wrap(source), 2));
        receiver.next(2).success();
        Payload.check(received, 2);
        assertThat(bytes(receiver, "received-by-pull")).isEqualTo(SIZE);
    }

    @Test
    void anUnknownPathIsRefusedWithTheChoices() {
        assertThatThrownBy(() -> testbed.open(Shm.HINTS.set(PATH, "push")))
                .isInstanceOf(FabricException.class)
                .hasMessageContainingAll(PATH, "'push'", "auto, pull or stream");
    }

    /** The two sides take turns at random, and each has a setting of its own. */
    @Property(seed = "1", tries = 60)
    void messagesArriveWholeWhereverTheTwoEndsMeet(@ForAll long seed) {
        Random random = new Random(seed);
        try (Testbed own = new Testbed()) {
            Node sender = own.open(anyPath(random));
            Node receiver = own.open(anyPath(random));
            for (int round = 0; round < 3; round++) {
                play(random, sender, receiver);
            }
        }
    }

    private static Hints anyPath(Random random) {
        return Shm.HINTS.set(PATH, List.of("auto", "auto", "pull", "stream").get(random.nextInt(4)));
    }

    private static void play(Random random, Node sender, Node receiver) {
        int[] sizes = random.ints(5, 15, 21)
                .map(bits -> random.nextInt(1 << (bits - 1), 1 << bits) + 1)
                .toArray();
        List<Buffer> targets = new ArrayList<>();
        for (int sent = 0; sent < sizes.length || targets.size() < sizes.length; ) {
            int step = random.nextInt(8);
            if (step == 0 && sent < sizes.length) {
                Shm.send(
                        sender,
                        receiver.address(),
                        sent,
                        anyBuffer(random, sender, sizes[sent]).fill(sent).memory());
                sent++;
            } else if (step == 1 && targets.size() < sizes.length) {
                int tag = targets.size();
                targets.add(anyBuffer(
                        random, receiver, random.nextInt(4) == 0 ? random.nextInt(1, sizes[tag]) : sizes[tag] + 100));
                Shm.receive(receiver, tag, targets.getLast().memory());
            } else {
                (random.nextBoolean() ? sender : receiver).endpoint().progress();
            }
        }
        for (int tag = 0; tag < sizes.length; tag++) {
            long room = targets.get(tag).memory().byteSize();
            Outcome outcome = receiver.next(tag);
            assertThat(outcome.errno()).isEqualTo(room < sizes[tag] ? Errno.ETRUNC : null);
            targets.get(tag).check(0, Math.min(room, sizes[tag]), tag);
            sender.next(tag).success();
        }
    }

    private static Buffer anyBuffer(Random random, Node node, int size) {
        return node.buffer(KINDS.get(random.nextInt(KINDS.size())), size);
    }

    @Test
    void theSendersDeathInAStreamOfMappedMessagesEndsTheReceive() {
        Node receiver = testbed.open(Shm.HINTS);
        Child sender = testbed.spawn(Shm.HINTS);
        Address address = receiver.address();
        sender.run(node -> Thread.ofPlatform().daemon().start(() -> sendWithoutEnd(node, address)));
        Buffer target = receiver.buffer(MemoryKind.ALLOCATED, SIZE);
        int received = 0;
        while (received < 16) {
            receiveFrom(sender, receiver, target).success();
            target.check(received++ % 2);
        }
        sender.kill();
        while (receiveFrom(sender, receiver, target).errno() == null) {
            target.check(received++ % 2);
        }
    }

    private static Outcome receiveFrom(Child sender, Node receiver, Buffer target) {
        receiver.post(e -> e.tryReceive(receiver.peer(sender), target.memory(), 0, SIZE, 0));
        return receiver.next();
    }

    private static void sendWithoutEnd(Node node, Address to) {
        List<Memory> sources = List.of(
                Payload.fill(node.domain().allocate(SIZE), 0),
                Payload.fill(node.domain().allocate(SIZE), 1));
        long deadline = System.nanoTime() + Testbed.PATIENCE.toNanos();
        for (int sent = 0; System.nanoTime() < deadline; ) {
            if (node.endpoint().statistics().pendingOperations() == 0
                    && node.endpoint().trySend(node.peer(to), sources.get(sent % 2), 0, SIZE, 0)) {
                sent++;
            }
            node.endpoint().progress();
        }
    }
}
