package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.Heap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What an endpoint can still do once the heap has been full for a while. */
class FullHeapTest {
    private static final int NOTE = 4096;

    /** More sends than one peer has packets. */
    private static final int MANY = 200;

    @SuppressWarnings("UnusedVariable") // it keeps the heap full
    private static Object[] hog;

    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Child child =
            testbed.spawn(Net.TCP.set("FI_UNEXPECTED_BYTES", "0"), "-Xmx24m", "-XX:+UseSerialGC", "-XX:-UseTLAB");

    /** Opens an endpoint that has room for long messages, and makes contact with it. */
    private static Node partnerOf(Node node) {
        Node other = node.testbed().open(Net.TCP);
        node.transfer(other, plain(1, 8).at(CompletionLevel.DELIVERY));
        node.testbed().settle();
        return other;
    }

    /** Posts until one is refused, and counts those that were not. Only the first, which links the code, has heap. */
    private static int postIntoAFullHeap(int most, BooleanSupplier post) {
        assertThat(post.getAsBoolean()).isTrue();
        int count = 1;
        hog = Heap.fill();
        try {
            while (count < most && post.getAsBoolean()) {
                count++;
            }
        } catch (OutOfMemoryError _) {
            // a refusal too: the progress that a refused post makes may run code for the first time
        }
        hog = null;
        return count;
    }

    /** Tries a post in a full heap, with a few more bytes each time, so that its first allocations fail in turn. */
    private static void postAsRoomGrows(BooleanSupplier post) {
        Object[] crumbs = Stream.generate(() -> new byte[32]).limit(32).toArray();
        hog = Heap.fill();
        try {
            for (int i = 0; i < crumbs.length && !tryPost(post); i++) {
                crumbs[i] = null;
            }
        } finally {
            hog = null;
        }
    }

    private static boolean tryPost(BooleanSupplier post) {
        try {
            return post.getAsBoolean();
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    @Test
    void aMessageOfMorePacketsThanThereWereStillGoes() {
        child.run(node -> {
            Node other = partnerOf(node);
            Peer peer = node.peer(other);
            Endpoint endpoint = node.endpoint();
            assertThat(postIntoAFullHeap(MANY, () -> endpoint.tryInjectTagged(peer, 9, Memory.NONE, 0, 0)))
                    .as("the injects until the packets ran out")
                    .isLessThan(MANY);
            for (int i = 2; i < 12; i++) { // the first come in two steps, which earns the credit for the others
                node.transfer(other, plain(i, 200 * Net.KIB));
            }
            assertThat(Net.uses(node, "efa.medium")).isPositive();
        });
    }

    @Test
    void aProtocolThatIsFirstNeededThenWorksAfterwards() {
        child.run(node -> {
            Node other = partnerOf(node);
            Peer peer = node.peer(other);
            Endpoint endpoint = node.endpoint();
            Memory memory = node.allocate(Net.MIB);
            assertThat(endpoint.trySendTagged(peer, 9, memory, 0, 8, 9)).isTrue();
            node.next(9).success();
            postAsRoomGrows(() -> endpoint.trySendTagged(peer, 9, memory, 0, Net.MIB, 9));
            node.transfer(other, plain(2, Net.MIB));
        });
    }

    @Test
    void creditThatCouldNotBeToldIsToldLater() {
        child.run(node -> {
            Node other = partnerOf(node);
            Peer sender = node.peer(other);
            Peer receiver = other.peer(node);
            Endpoint endpoint = node.endpoint();
            Memory note = node.allocate(NOTE);
            for (int i = 0; i < MANY; i++) { // so that the receives below find their operations made
                assertThat(endpoint.tryReceive(note, 0, NOTE, 0)).isTrue();
            }
            for (int i = 0; i < MANY; i++) {
                other.post(e -> e.tryInject(receiver, note, 0, NOTE));
            }
            node.successes(MANY);
            int stored = 0;
            for (int before = -1; stored > before; node.testbed().settle()) {
                for (before = stored; other.endpoint().tryInject(receiver, note, 0, NOTE); ) {
                    stored++;
                }
            }
            Transfer send = new Transfer().peer(sender).tag(9).level(CompletionLevel.TRANSMIT);
            for (int i = 0; i < MANY; i++) { // with no turn for the other, so that no packet comes back
                assertThat(endpoint.trySendTagged(send)).isTrue();
            }

            assertThat(postIntoAFullHeap(stored, () -> endpoint.tryReceive(note, 0, NOTE, 0)))
                    .isEqualTo(stored);
            for (int i = 0; i < MANY; i++) {
                other.post(e -> e.tryReceiveTagged(new Transfer().tag(9)));
            }
            node.successes(MANY + stored);
            other.post(e -> e.tryInject(receiver, note, 0, NOTE));
        });
    }
}
