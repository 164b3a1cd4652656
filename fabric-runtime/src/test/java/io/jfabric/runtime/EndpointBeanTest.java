package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AddressVector;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionQueue;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.Threading;
import io.jfabric.management.EndpointMXBean;
import io.jfabric.management.OperationStatus;
import io.jfabric.management.PeerStatus;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The MXBean of an endpoint that has no lock, and that talks to itself. */
@ParameterizedClass
@ValueSource(strings = {"shm", "tcp"})
class EndpointBeanTest {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    @Parameter
    String provider;

    private Domain domain;
    private CompletionQueue completions;
    private Endpoint endpoint;
    private Peer self;
    private ObjectName name;
    private EndpointMXBean bean;

    @BeforeEach
    void open() throws Exception {
        domain = Domain.open(Fabric.require(Hints.rdm().provider(provider).threading(Threading.DOMAIN)));
        AddressVector peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(16);
        endpoint = domain.endpoint().bind(peers).bind(completions).enable();
        self = peers.insert(endpoint.address());
        while (!findBean()) {
            Thread.sleep(20);
        }
    }

    private boolean findBean() throws Exception {
        for (ObjectName found : SERVER.queryNames(new ObjectName("io.jfabric:type=Endpoint,*"), null)) {
            name = found;
            bean = JMX.newMXBeanProxy(SERVER, name, EndpointMXBean.class);
            try {
                if (bean.getAddress().equals(endpoint.address().toString())) {
                    return true;
                }
            } catch (UndeclaredThrowableException e) {
                assertThat(SERVER.isRegistered(name)).as("an earlier test's").isFalse();
            }
        }
        return false;
    }

    @AfterEach
    void close() {
        domain.close();
    }

    private void run(BooleanSupplier post) {
        while (!post.getAsBoolean()) {
            completions.poll(_ -> {}, 16);
        }
    }

    private void finish() {
        while (completions.poll(_ -> {}, 16) > 0 || endpoint.statistics().pendingOperations() > 0) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
        }
    }

    @Test
    void everyWayToPostCountsItsBytesOnceAndClosingUnregisters() throws Exception {
        Memory buffer = Memory.wrap(Arena.ofAuto().allocate(1 << 20));
        Memory sink = Memory.wrap(new byte[1 << 20]);
        long sent = 0;
        long read = 0;
        for (MemoryRegion target : List.of(domain.allocate(1 << 20), domain.register(Memory.wrap(new long[1 << 17])))) {
            RemoteRegion region = endpoint.share(target, RemoteAccess.READ, RemoteAccess.WRITE);
            for (int size : new int[] {8, 100, 30_000, 1 << 20, 24}) {
                run(() -> endpoint.tryReceive(sink, 0, size, 0));
                run(() -> size < 1000
                        ? endpoint.tryInject(self, buffer, 0, size)
                        : endpoint.trySend(self, buffer, 0, size, 0));
                finish();
                run(() -> endpoint.tryWrite(self, region, 0, buffer, 0, size, 0));
                run(() -> endpoint.tryInjectWrite(self, region, 0, buffer, 0, 5));
                run(() -> endpoint.tryRead(self, region, 0, sink, 0, size, 0));
                run(() -> endpoint.tryFetchAtomic(self, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, sink, 0, 0));
                finish();
                sent += 2L * size + 5;
                read += size + 8;
            }
        }
        PeerStatus peer = bean.peers(5).getFirst();
        assertThat(List.of(peer.bytesSent(), peer.bytesRead())).containsExactly(sent, read);
        assertThat(List.of(peer.index(), peer.path())).isEqualTo(List.of(0, provider));
        Statistics statistics = endpoint.statistics();
        assertThat(bean.getProtocolBytes())
                .containsOnlyKeys(statistics.protocols())
                .allSatisfy((protocol, bytes) -> assertThat(bytes).isEqualTo(statistics.bytes(protocol)));
        assertThat(bean.getRegisteredBytes())
                .isEqualTo(statistics.registeredBytes())
                .isGreaterThanOrEqualTo(2 << 20);

        endpoint.close();
        while (SERVER.isRegistered(name)) {
            Thread.sleep(20);
        }
    }

    @Test
    void readingItWhileTheEndpointIsBusyDisturbsNeither() {
        Memory idle = Memory.wrap(new byte[8]);
        run(() -> endpoint.tryReceiveTagged(-1, idle, 0, 8, 99));
        CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 1000; i++) {
                assertThat(bean.oldestOperations(3))
                        .extracting(OperationStatus::context)
                        .first()
                        .isEqualTo(99L);
                assertThat(bean.oldestUnexpected(3)).hasSizeLessThan(4);
                assertThat(bean.peers(3)).hasSizeLessThan(2);
                assertThat(bean.getProtocolBytes()).isNotNull();
            }
        });
        long[] values = new long[200];
        Memory targets = Memory.wrap(values);
        for (long round = 1; !reader.isDone(); round++) {
            Memory source = Memory.wrap(new long[] {round});
            try (MemoryRegion region = domain.allocate(4096)) {
                var _ = endpoint.share(region, RemoteAccess.READ);
                IntStream.range(0, values.length)
                        .forEach(tag -> run(() -> endpoint.tryInjectTagged(self, tag, source, 0, 8)));
                IntStream.range(0, values.length)
                        .forEach(tag -> run(() -> endpoint.tryReceiveTagged(tag, targets, 8L * tag, 8, 0)));
                while (endpoint.statistics().pendingOperations() > 1) {
                    completions.poll(_ -> {}, 16);
                }
            }
            assertThat(values).containsOnly(round);
        }
        reader.join();
    }
}
