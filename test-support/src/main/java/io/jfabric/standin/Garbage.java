package io.jfabric.standin;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Measures what an endpoint allocates while it talks to itself, or to nobody. */
public final class Garbage {
    private Garbage() {}

    /**
     * Returns what the best of some batches of messages and writes allocates, since the first ones are not compiled.
     */
    public static long least(Domain domain, Endpoint endpoint, CompletionQueue queue, Peer self, int size) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Memory source = Memory.wrap(Arena.ofAuto().allocate(size));
        Memory target = Memory.wrap(Arena.ofAuto().allocate(size));
        RemoteRegion region =
                endpoint.share(domain.register(Memory.wrap(Arena.ofAuto().allocate(size))), RemoteAccess.WRITE);
        CompletionHandler ignore = _ -> {};
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 400 && least > 0; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < (size >= 1 << 20 ? 50 : 1000); i++) {
                while (!endpoint.tryReceiveTagged(1, target, 0, size, 0)) {}
                while (!endpoint.trySendTagged(self, 1, source, 0, size, 0)) {}
                while (!endpoint.tryWrite(self, region, 0, source, 0, size, 0)) {}
                for (int done = 0; done < 3; ) {
                    done += queue.poll(ignore, 3);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    /** Returns what the best of some spells of polling allocates. */
    public static long leastWhileIdle(CompletionQueue queue, Duration spell) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        CompletionHandler ignore = _ -> {};
        long least = Long.MAX_VALUE;
        for (int spells = 0; spells < 40 && least > 0; spells++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (long start = System.nanoTime(); System.nanoTime() - start < spell.toNanos(); ) {
                queue.poll(ignore, 1);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }
}
