package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The part of section C that is about a heap that is full. It fills that of a small process of its own. */
abstract class ShortageRules extends Rules {
    private static final int POSTS = 900;
    private static final int KINDS = 3;
    private static final int LONG_MESSAGE = 20 * KIB;

    ShortageRules() {
        super(Capability.TAGGED, Capability.RMA);
    }

    @Rule(value = "C10", once = true)
    void aPostThatRunsOutOfHeapLeavesNoTrace() {
        org.junit.jupiter.api.Assumptions.assumeTrue(variant.twoProcesses(), "the provider is in no other process");
        Hints own = hints;
        testbed.spawn(own, "-Xmx24m", "-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:-UseGCOverheadLimit")
                .run(node -> postIntoAFullHeap(node, node.testbed().open(own)));
    }

    private static void postIntoAFullHeap(Node node, Node other) {
        Memory memory = node.allocate(LONG_MESSAGE);
        RemoteRegion region = other.share(MemoryKind.NATIVE, LONG_MESSAGE);
        Peer peer = node.peer(other);
        Transfer transfer = new Transfer();
        IntPredicate post =
                id -> post(node.endpoint(), transfer.clear().context(id).tag(id), peer, region, memory);

        // Each kind runs once before, so that its classes are loaded and the contact is made.
        BitSet accepted = new BitSet(POSTS);
        accepted.set(0, 2 * KINDS);
        accepted.stream().forEach(id -> node.post(_ -> post.test(id)));
        finish(node, other, accepted);

        accepted.clear();
        assertTrue(postWithBallast(post, accepted) > 0, "no post has run out of heap");
        finish(node, other, accepted);
    }

    /** Posts a receive, a short or long send, or a read, each with two buffers. */
    private static boolean post(Endpoint endpoint, Transfer transfer, Peer peer, RemoteRegion region, Memory memory) {
        long size = transfer.context() % 2 == 0 ? 8 : LONG_MESSAGE;
        transfer.add(memory, 0, 1).add(memory, 1, size - 1);
        return switch ((int) transfer.context() % KINDS) {
            case 0 -> endpoint.tryReceiveTagged(transfer);
            case 1 -> endpoint.trySendTagged(transfer.peer(peer).level(CompletionLevel.DELIVERY));
            default -> endpoint.tryRead(transfer.peer(peer).addRemote(region, 0, size));
        };
    }

    /** Frees a little of a full heap after each failure, so that the next comes at another place; and counts them. */
    private static int postWithBallast(IntPredicate post, BitSet accepted) {
        SplittableRandom random = new SplittableRandom(1);
        @Nullable Object[] ballast = new Object[1 << 14];
        int held = 0;
        for (int size = 64 * KIB; size >= 64; size /= 2) {
            try {
                for (; held < ballast.length; held++) {
                    ballast[held] = new byte[held < 512 ? 1024 + random.nextInt(8192) : size];
                }
            } catch (OutOfMemoryError full) {
                // smaller pieces may still fit
            }
        }
        int failures = 0;
        for (int id = 0; id < POSTS; id++) {
            try {
                accepted.set(id, post.test(id));
            } catch (OutOfMemoryError e) {
                ballast[failures++] = null;
            }
        }
        return failures;
    }

    /** Sees each accepted operation to its end, and fails the test if there is any other entry or message. */
    private static void finish(Node node, Node other, BitSet accepted) {
        Memory memory = other.allocate(LONG_MESSAGE);
        for (int id : accepted.stream().toArray()) {
            if (id % KINDS == 0) {
                assertTrue(node.endpoint().cancel(id));
                node.next(id).failure(Errno.ECANCELED);
                continue;
            }
            if (id % KINDS == 1) {
                other.post(e -> e.tryReceiveTagged(id, memory, 0, LONG_MESSAGE, id));
                other.next(id).success();
            }
            node.next(id).success();
        }
        node.testbed().settle();
        assertEquals(List.of(), node.unread());
        assertEquals(0, node.endpoint().statistics().pendingOperations(), node.endpoint()::dump);
        assertEquals(0, other.endpoint().statistics().unexpectedMessages(), other.endpoint()::dump);
    }
}
