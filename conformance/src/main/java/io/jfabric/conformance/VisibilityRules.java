package io.jfabric.conformance;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jfabric.Capability;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The part of rule R6 that one initiator cannot see: a processor lets a load overtake a store to another place. */
abstract class VisibilityRules extends Rules {
    private static final int MOST_ROUNDS = 100_000;

    /** A provider whose accesses cross a network makes fewer rounds. */
    private static final long MOST_NANOS = 700_000_000;

    private static final int LINE = 256;
    private static final long OVER = Long.MAX_VALUE;

    VisibilityRules() {
        super(Capability.RMA);
    }

    @Rule(value = "R6", once = true)
    void twoPeersThatWriteAndThenReadCannotBothMissTheOthersWrite() {
        need(Ordering.READ_AFTER_WRITE);
        Node owner = testbed.open(hints);
        RemoteRegion words = owner.share(MemoryKind.ALLOCATED, 2 * LINE);
        AtomicLongArray gate = new AtomicLongArray(2 * LINE / Long.BYTES);
        List<Future<BitSet>> sides = IntStream.range(0, 2)
                .mapToObj(side -> {
                    Node node = testbed.open(hints);
                    node.setPaused(true);
                    return inThread(() -> missedRounds(node, words, gate, side));
                })
                .toList();

        BitSet bothMissed = testbed.join(sides.getFirst());
        bothMissed.and(testbed.join(sides.getLast()));
        assertEquals(0, bothMissed.cardinality(), "rounds in which both reads overtook their writes");
    }

    /** Writes each round's number to its own word, reads the other side's, and returns the rounds in which that was old. */
    private static BitSet missedRounds(Node node, RemoteRegion words, AtomicLongArray gate, int side) {
        Peer owner = node.peer(words.owner());
        Memory memory = node.allocate(2 * Long.BYTES);
        BitSet missed = new BitSet();
        long start = System.nanoTime();
        try {
            for (int round = 1; round <= MOST_ROUNDS && System.nanoTime() - start < MOST_NANOS; round++) {
                memory.segment().set(JAVA_LONG, 0, round);
                gate.set(side * LINE / Long.BYTES, round);
                for (int spins = 1; gate.get((1 - side) * LINE / Long.BYTES) < round; spins++) {
                    pause(spins);
                }
                while (!node.endpoint().tryInjectWrite(owner, words, (long) side * LINE, memory, 0, Long.BYTES)) {}
                while (!node.endpoint().tryRead(owner, words, (1L - side) * LINE, memory, Long.BYTES, Long.BYTES, 0)) {}
                for (int spins = 1; node.queue().poll(_ -> {}, 1) == 0; spins++) {
                    pause(spins);
                }
                missed.set(round, memory.segment().get(JAVA_LONG, Long.BYTES) < round);
            }
        } finally {
            gate.set(side * LINE / Long.BYTES, OVER);
        }
        return missed;
    }

    /** The owner's thread may need this core. */
    private static void pause(int spins) {
        if (spins % 4096 == 0) {
            LockSupport.parkNanos(1);
        }
    }
}
