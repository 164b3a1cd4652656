package io.jfabric.fabtests.soak;

import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** A buffer for one operation at a time. Now and then it is freed, and made again in any kind of memory. */
final class TransferBuffer implements AutoCloseable {
    private final WorkerEndpoint local;
    private final int size;
    private Memory memory = Memory.NONE;
    private Runnable free = () -> {};

    TransferBuffer(WorkerEndpoint local, int size) {
        this.local = local;
        this.size = size;
    }

    /** Returns the bytes that a seed stands for. */
    static MemorySegment payload(long seed, int length) {
        return MemorySegment.ofArray(Payload.bytes(seed, length));
    }

    static void check(MemorySegment actual, long seed, int length, String what) {
        long wrong = actual.mismatch(payload(seed, length));
        if (wrong >= 0) {
            throw new TestFailure("byte " + wrong + " of " + length + " is wrong in " + what);
        }
    }

    /** Returns a length up to a bound, as often short as long. */
    static int length(SplittableRandom random, int bound) {
        return random.nextInt(1 + (bound >> random.nextInt(Integer.SIZE - Integer.numberOfLeadingZeros(bound))));
    }

    @SuppressWarnings("MustBeClosedChecker") // by free
    Memory next(SplittableRandom random) {
        if (memory.byteSize() == 0 || random.nextInt(200) == 0) {
            close();
            Memory array = random.nextInt(3) == 0 ? local.arrays.poll() : null;
            if (array != null) {
                memory = array;
                free = () -> local.arrays.add(array);
            } else if (random.nextBoolean()) {
                Arena arena = Arena.ofShared();
                memory = Memory.wrap(arena.allocate(size));
                free = arena::close;
            } else {
                MemoryRegion region = local.domain.allocate(size);
                memory = region;
                free = region::close;
            }
        }
        return memory;
    }

    @Override
    public void close() {
        free.run();
        free = () -> {};
        memory = Memory.NONE;
    }
}
