package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionHandler;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
    @ParameterizedTest
    @CsvSource({"8,false", "8,true", "4096,true", "65536,false", "65536,true"})
    void theDataPathAllocatesNothing(int size, boolean unexpected) {
        try (Testbed testbed = new Testbed()) {
            assertThat(testbed.spawn(Shm.HINTS).<Long>call(node -> leastGarbage(node, size, unexpected)))
                    .isZero();
        }
    }

    /** Returns the bytes allocated by the best of some batches, since the first ones run before the compiler has. */
    private static long leastGarbage(Node node, int size, boolean unexpected) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Endpoint endpoint = node.endpoint();
        Peer self = node.peer(node);
        Memory source = node.allocate(size);
        Transfer receive = new Transfer().tag(1).add(node.allocate(size));
        CompletionHandler ignore = _ -> {};
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 200 && least > 0; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 5000; i++) {
                while (!endpoint.trySendTagged(self, 1, source, 0, size, 0)) {}
                if (unexpected) {
                    endpoint.progress();
                }
                while (!endpoint.tryReceiveTagged(receive)) {}
                for (int done = 0; done < 2; ) {
                    done += node.queue().poll(ignore, 2);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }
}
