package io.jfabric.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Things that are closed, freed or misused while operations need them. */
class LifetimeTest {
    private static final int LARGE = 64 * Shm.MIB;

    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Node sender = testbed.open(Shm.HINTS);
    private final Node receiver = testbed.open(Shm.HINTS);

    /** Sends, and drives both sides until the first bytes have landed and the last have not. */
    private void startLarge(Memory source) {
        Shm.send(sender, receiver.address(), 1, Payload.fill(source, 1));
        Memory target = Shm.receive(receiver, 1, receiver.allocate(LARGE));
        testbed.driveUntil("the first chunk", () -> target.segment().get(JAVA_BYTE, 0) != 0);
        assertThat(target.segment().get(JAVA_BYTE, LARGE - 1)).isZero();
    }

    @Test
    void closingARegionInMidMessageFailsBothSides() {
        MemoryRegion region = sender.domain().allocate(LARGE);
        startLarge(region);
        region.close();
        sender.next().failure(Errno.EFAULT);
        receiver.next().failure(Errno.EREMOTEIO);
        Shm.transfer(sender, receiver, 2, Shm.MIB);
    }

    @Test
    void freeingAnArenaInMidMessageFailsTheSend() {
        try (Arena arena = Arena.ofShared()) {
            startLarge(Memory.wrap(arena.allocate(LARGE)));
        }
        sender.next().failure(Errno.EFAULT);
        assertThat(receiver.next().context()).isOne();
    }

    @Test
    void bytesOverwrittenAfterTheSendersCloseAreNeverASuccess() {
        Memory source = sender.allocate(LARGE);
        startLarge(source);
        sender.endpoint().close();
        source.segment().fill((byte) 0);
        sender.next().failure(Errno.ECANCELED);
        receiver.next().failure(Errno.ECONNRESET);
    }

    @Test
    void aRemovedPeersIndexWaitsForItsOperations() {
        Peer peer = sender.peer(receiver);
        Shm.send(sender, receiver.address(), 1, Payload.fill(sender.allocate(Shm.MIB), 1));
        sender.peers().remove(peer);
        assertThatIllegalArgumentException().isThrownBy(() -> sender.endpoint().tryInject(peer, Memory.NONE, 0, 0));
        assertThat(sender.peer(sender).index()).isNotEqualTo(peer.index());
        Shm.expect(receiver, 1, Shm.MIB);
        sender.next().success();
        assertThat(sender.peer(receiver).index()).isEqualTo(peer.index());
    }

    @ParameterizedTest
    @ValueSource(ints = {8, Shm.MIB})
    void aConfinedBufferProgressedByAnotherThreadFailsAlone(int size) throws InterruptedException {
        try (Arena arena = Arena.ofConfined()) {
            Shm.receive(receiver, 1, Memory.wrap(arena.allocate(size)));
            Shm.send(sender, receiver.address(), 1, sender.allocate(size));
            Thread.ofPlatform()
                    .start(() -> testbed.driveUntil(
                            "the failure", () -> !receiver.unread().isEmpty()))
                    .join();
            assertThat(receiver.next().failure(Errno.EFAULT).message()).contains("confined");
        }
        Shm.transfer(sender, receiver, 2, size);
    }

    @Test
    void aPostedDirectBufferSurvivesTheCollector() {
        WeakReference<Memory> posted =
                new WeakReference<>(Shm.receive(receiver, 1, Memory.wrap(ByteBuffer.allocateDirect(Shm.MIB))));
        System.gc();
        Memory target = posted.get();
        Shm.send(sender, receiver.address(), 1, Payload.fill(sender.allocate(Shm.MIB), 1));
        receiver.next().success();
        Payload.check(target, 1);
    }

    @Test
    void threadsThatPostAndPollWhileOthersCloseGetAnExceptionAtWorst() throws Exception {
        Memory memory = Memory.wrap(new byte[20 * Shm.KIB]);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (int round = 0; round < 1000; round++) {
                Node node = testbed.open(Shm.HINTS);
                Peer self = node.peer(node);
                Endpoint endpoint = node.endpoint();
                Callable<Object> user = () -> {
                    try {
                        for (int size = 8; ; size = (size * 5) % (20 * Shm.KIB)) {
                            endpoint.tryReceive(memory, 0, memory.byteSize(), 0);
                            endpoint.trySend(self, memory, 0, size, 0);
                            node.queue().poll(Outcome.recorder(_ -> {}), 4);
                            LockSupport.parkNanos(1);
                        }
                    } catch (IllegalStateException closed) {
                        return closed;
                    }
                };
                for (Future<Object> done : threads.invokeAll(List.of(
                        user,
                        user,
                        user,
                        user,
                        Executors.callable(endpoint::close),
                        Executors.callable(node.domain()::close)))) {
                    assertThatCode(done::get).doesNotThrowAnyException();
                }
                node.close();
            }
        }
    }

    @Test
    void aThousandEndpointsLeaveNoMappingDescriptorOrThread() {
        testbed.spawn(Shm.HINTS).run(node -> {
            List<Long> before = null;
            for (int i = 0; i <= 1000; i++) {
                try (Node other = node.testbed().open(Shm.HINTS)) {
                    Shm.send(
                            other,
                            other.address(),
                            1,
                            Payload.fill(other.domain().allocate(20 * Shm.KIB), 1));
                    Shm.expect(other, 1, 20 * Shm.KIB);
                }
                before = before == null ? holdings() : before;
            }
            assertThat(holdings()).isEqualTo(before);
        });
    }

    private static List<Long> holdings() throws IOException {
        return List.of(
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("memfd:"))
                        .count(),
                Arrays.stream(new File("/proc/self/fd").listFiles())
                        .filter(link -> !link.isFile() || link.length() == 0)
                        .count(),
                (long) Thread.activeCount());
    }
}
