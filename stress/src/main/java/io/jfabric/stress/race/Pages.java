package io.jfabric.stress.race;

import io.jfabric.os.SharedMemory;
import io.jfabric.os.Window;
import java.util.concurrent.atomic.AtomicLong;

/** Shared memory that the states of a race take in turn. There are far more pages than states alive at once. */
final class Pages {
    static final int SIZE = 512;
    private static final int COUNT = 1 << 17;
    private static final Window WINDOW =
            new Window(SharedMemory.create("race", (long) SIZE * COUNT), (long) SIZE * COUNT);
    private static final AtomicLong NEXT = new AtomicLong();

    private Pages() {}

    static long blank() {
        long address = WINDOW.address() + NEXT.getAndIncrement() % COUNT * SIZE;
        Window.MEMORY.asSlice(address, SIZE).fill((byte) 0);
        return address;
    }
}
