package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AtomicOperator;
import io.jfabric.CompletionHandler;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllocationTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @CsvSource({"8,false", "8,true", "4096,true", "65536,false", "65536,true"})
    void messagesAllocateNothing(int size, boolean unexpected) {
        assertThat(testbed.spawn(Shm.HINTS).<Long>call(node -> {
                    Endpoint endpoint = node.endpoint();
                    Peer self = node.peer(node);
                    Memory source = node.allocate(size);
                    Transfer receive = new Transfer().tag(1).add(node.allocate(size));
                    return leastGarbage(node, 2, () -> {
                        while (!endpoint.trySendTagged(self, 1, source, 0, size, 0)) {}
                        if (unexpected) {
                            endpoint.progress();
                        }
                        while (!endpoint.tryReceiveTagged(receive)) {}
                    });
                }))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"8,NATIVE", "8,ALLOCATED", "65536,HEAP"})
    void accessesAllocateNothing(int size, MemoryKind kind) {
        assertThat(testbed.spawn(Shm.HINTS).<Long>call(node -> {
                    Endpoint endpoint = node.endpoint();
                    Peer self = node.peer(node);
                    RemoteRegion region = node.share(kind, size);
                    Memory memory = node.allocate(size);
                    Transfer write = new Transfer()
                            .peer(self)
                            .add(memory)
                            .addRemote(region, 0, size)
                            .data(1);
                    return leastGarbage(node, 4, () -> {
                        while (!endpoint.tryWrite(write)) {}
                        while (!endpoint.tryRead(self, region, 0, memory, 0, size, 0)) {}
                        while (!endpoint.tryFetchAtomic(
                                self, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, memory, 0, 0)) {}
                    });
                }))
                .isZero();
    }

    /** Returns the bytes allocated by the best of some batches, since the first ones run before the compiler has. */
    private static long leastGarbage(Node node, int entries, Runnable posts) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        CompletionHandler ignore = _ -> {};
        long least = Long.MAX_VALUE;
        for (int batch = 0; batch < 200 && least > 0; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 5000; i++) {
                posts.run();
                for (int done = 0; done < entries; ) {
                    done += node.queue().poll(ignore, entries);
                }
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }
}
