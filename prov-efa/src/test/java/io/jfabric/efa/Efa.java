package io.jfabric.efa;

import io.jfabric.CompletionHandler;
import io.jfabric.Endpoint;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import java.lang.management.ManagementFactory;

/** Hints for this module's tests. */
final class Efa {
    static final Hints SOFT = Hints.rdm().provider("efa").fabric("efa-soft").set("FI_EFA_ENABLE_SHM_TRANSFER", "0");
    static final Hints KEYED = SOFT.set("FI_EFA_AUTH_KEY", "the job's key");
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    private Efa() {}

    /**
     * Returns what the best of some batches of messages and writes allocates, since the first ones are not compiled.
     */
    static long leastGarbage(Node node, int size) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Endpoint endpoint = node.endpoint();
        Peer self = node.peer(node);
        Memory source = node.allocate(size);
        Memory target = node.allocate(size);
        RemoteRegion region = node.share(MemoryKind.NATIVE, size);
        CompletionHandler ignore = _ -> {};
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 400 && least > 0; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < (size == MIB ? 50 : 1000); i++) {
                while (!endpoint.tryReceiveTagged(1, target, 0, size, 0)) {}
                while (!endpoint.trySendTagged(self, 1, source, 0, size, 0)) {}
                while (!endpoint.tryWrite(self, region, 0, source, 0, size, 0)) {}
                for (int done = 0; done < 3; ) {
                    done += node.queue().poll(ignore, 3);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    /** Returns how many operations of a node have taken a protocol. */
    static long uses(Node node, String protocol) {
        return node.endpoint().statistics().operations(protocol);
    }
}
