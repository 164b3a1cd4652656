package io.jfabric.stress;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Buffers, peers and endpoints that go while they are in use. */
@ParameterizedClass
@EnumSource(Fabrics.class)
class LifetimeTest {
    private static final int LARGE = 64 * Fabrics.MIB;

    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Hints hints;
    private final Node sender;
    private final Node receiver;

    LifetimeTest(Fabrics fabric) {
        hints = fabric.hints;
        sender = testbed.open(hints);
        receiver = testbed.open(hints);
        sender.transfer(receiver, Message.plain(0, 0).at(CompletionLevel.DELIVERY)); // so that efa has its fast paths
    }

    private static void send(Node node, Address to, long tag, Memory memory) {
        node.post(e -> e.trySendTagged(node.peer(to), tag, memory, 0, memory.byteSize(), tag));
    }

    private static Memory receive(Node node, long tag, Memory memory) {
        node.post(e -> e.tryReceiveTagged(tag, memory, 0, memory.byteSize(), tag));
        return memory;
    }

    private static void expect(Node node, long tag, long size) {
        Memory memory = receive(node, tag, node.allocate(size));
        assertThat(node.next(tag).success().byteCount()).isEqualTo(size);
        Payload.check(memory, tag);
    }

    /** Sends, and drives both sides until the bytes at one end have landed and those in the middle have not. */
    private void startLarge(Memory source) {
        send(sender, receiver.address(), 1, Payload.fill(source, 1));
        Memory target = receive(receiver, 1, receiver.allocate(LARGE));
        MemorySegment bytes = target.segment();
        testbed.driveUntil("the first bytes", () -> (bytes.get(JAVA_BYTE, 0) | bytes.get(JAVA_BYTE, LARGE - 1)) != 0);
        assertThat(bytes.asSlice(LARGE / 2, 64).toArray(JAVA_BYTE)).containsOnly(0);
    }

    @Test
    void closingARegionInMidMessageFailsBothSides() {
        MemoryRegion region = sender.domain().allocate(LARGE);
        startLarge(region);
        region.close();
        sender.next().failure(Errno.EFAULT);
        receiver.next().failure(Errno.EREMOTEIO);
        sender.transfer(receiver, Message.tagged(2, Fabrics.MIB));
    }

    @Test
    void freeingAnArenaInMidMessageFailsBothSides() {
        try (Arena arena = Arena.ofShared()) {
            startLarge(Memory.wrap(arena.allocate(LARGE)));
        }
        sender.next().failure(Errno.EFAULT);
        receiver.next().failure(Errno.EREMOTEIO);
    }

    /** The C heap keeps a buffer of this size mapped, and gives it to the next allocation. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBufferThatIsFreedAndReusedIsNeverDeliveredAlthoughItsSenderDoesNotPoll(boolean confined) {
        int size = 100_000;
        Fabrics.talk(sender, receiver);
        sender.setPaused(true);
        try (Arena arena = confined ? Arena.ofConfined() : Arena.ofShared()) {
            send(sender, receiver.address(), 1, Payload.fill(Memory.wrap(arena.allocate(size)), 1));
        }
        try (Arena next = Arena.ofConfined()) {
            Payload.fill(next.allocate(size), 2);
            Memory target = receive(receiver, 1, receiver.allocate(size));
            testbed.settle();
            sender.setPaused(false);
            if (receiver.next().errno() == null) {
                Payload.check(target, 1);
            }
        }
        sender.next();
        sender.transfer(receiver, Message.tagged(2, size));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSenderThatIsStoppedInMidMessageDelaysNeitherDisconnectNorClose(boolean closes) throws IOException {
        Child stopped = testbed.spawn(hints);
        Address target = receiver.address();
        stopped.run(node -> {
            Memory source = node.domain().allocate(LARGE);
            for (int tag = 0; tag < 3; tag++) {
                send(node, target, tag, source);
            }
        });
        Memory inbox = receiver.domain().allocate(LARGE);
        Peer peer = receiver.peer(stopped);
        // The last receive has no message. The others may all be copied before the sender stops.
        for (int tag = 0; tag < 4; tag++) {
            long wanted = tag;
            receiver.post(e -> e.tryReceiveTagged(peer, wanted, inbox, 0, LARGE, wanted));
        }
        receiver.next(0).success();
        receiver.endpoint().progress();
        Fabrics.run("sh", "-c", "kill -STOP " + stopped.handle().pid());
        if (closes) {
            receiver.endpoint().close();
        } else {
            receiver.endpoint().disconnect(peer);
        }
        receiver.next(3).failure(Errno.ECANCELED, Errno.ECONNRESET);
        Errno errno = receiver.next(2).errno();
        assertTrue(errno == null || errno == Errno.ECANCELED || errno == Errno.ECONNRESET, String.valueOf(errno));
        stopped.kill();
    }

    @Test
    void bytesOverwrittenAfterTheSendersCloseAreNeverASuccess() {
        Memory source = sender.allocate(LARGE);
        startLarge(source);
        sender.endpoint().close();
        source.segment().fill((byte) 0);
        sender.next().failure(Errno.ECANCELED);
        receiver.next().failure(Errno.ECONNRESET, Errno.EREMOTEIO);
    }

    @Test
    void aRemovedPeersIndexWaitsForItsOperations() {
        Peer peer = sender.peer(receiver);
        send(sender, receiver.address(), 1, Payload.fill(sender.allocate(Fabrics.MIB), 1));
        sender.peers().remove(peer);
        assertThatIllegalArgumentException().isThrownBy(() -> sender.endpoint().tryInject(peer, Memory.NONE, 0, 0));
        assertThat(sender.peer(sender).index()).isNotEqualTo(peer.index());
        expect(receiver, 1, Fabrics.MIB);
        sender.next().success();
        assertThat(sender.peer(receiver).index()).isEqualTo(peer.index());
    }

    @ParameterizedTest
    @ValueSource(ints = {8, Fabrics.MIB})
    void aConfinedBufferProgressedByAnotherThreadFailsAlone(int size) throws InterruptedException {
        try (Arena arena = Arena.ofConfined()) {
            receive(receiver, 1, Memory.wrap(arena.allocate(size)));
            send(sender, receiver.address(), 1, sender.allocate(size));
            Thread.ofPlatform()
                    .start(() -> testbed.driveUntil(
                            "the failure", () -> !receiver.unread().isEmpty()))
                    .join();
            assertThat(receiver.next().failure(Errno.EFAULT).message()).contains("confined");
        }
        sender.transfer(receiver, Message.tagged(2, size));
    }

    @Test
    void aPostedDirectBufferSurvivesTheCollector() {
        WeakReference<Memory> posted =
                new WeakReference<>(receive(receiver, 1, Memory.wrap(ByteBuffer.allocateDirect(Fabrics.MIB))));
        System.gc();
        Memory target = posted.get();
        send(sender, receiver.address(), 1, Payload.fill(sender.allocate(Fabrics.MIB), 1));
        receiver.next().success();
        Payload.check(target, 1);
    }

    @Test
    void threadsThatPostAndPollWhileOthersCloseGetAnExceptionAtWorst() throws Exception {
        Memory memory = Memory.wrap(new byte[20_480]);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (int round = 0; round < 1000; round++) {
                Node node = testbed.open(hints);
                Peer self = node.peer(node);
                Endpoint endpoint = node.endpoint();
                Callable<Object> user = () -> {
                    try {
                        for (int size = 8; ; size = size * 5 % 20_480) {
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
    void closingLeavesLittleNativeMemoryForTheCollector() {
        long before = Holdings.collectedBytes();
        try (Node other = testbed.open(hints)) {
            other.transfer(receiver, Message.tagged(1, 20_480).in(MemoryKind.HEAP));
        }
        assertThat(Holdings.collectedBytes() - before).isLessThan(32 << 10);
    }

    @Test
    void aThousandEndpointsLeaveNoMappingDescriptorOrThread() {
        Hints own = hints;
        testbed.spawn(own, "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1")
                .run(node -> {
                    List<Long> before = null;
                    long resident = 0;
                    for (int i = 0; i <= 100; i++) {
                        // Ten at a time, so that their closes wait together for TCP's delayed acknowledgements.
                        List<Node> others = Stream.generate(() -> node.testbed().open(own))
                                .limit(10)
                                .toList();
                        for (Node other : others) {
                            send(
                                    other,
                                    other.address(),
                                    1,
                                    Payload.fill(other.domain().allocate(20_480), 1));
                            expect(other, 1, 20_480);
                        }
                        others.forEach(Node::close);
                        resident = i == 20 ? Holdings.residentBytes() : resident;
                        before = before == null ? Holdings.handles() : before;
                    }
                    assertThat(Holdings.handles()).isEqualTo(before);
                    assertThat(Holdings.residentBytes() - resident).isLessThan(40 * Fabrics.MIB);
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMappedFileThatShrinksUnderAMessageFailsThatMessageAlone(boolean isSource, @TempDir Path directory)
            throws IOException {
        int size = 2 * Fabrics.MIB;
        Fabrics.talk(sender, receiver);
        try (Arena arena = Arena.ofShared();
                FileChannel file = FileChannel.open(
                        directory.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            Memory mapped = Memory.wrap(file.map(FileChannel.MapMode.READ_WRITE, 0, size, arena));
            file.truncate(1_000_000);
            receive(receiver, 1, isSource ? receiver.allocate(size) : mapped);
            send(sender, receiver.address(), 1, isSource ? mapped : sender.allocate(size));
            receiver.next().failure(isSource ? Errno.EREMOTEIO : Errno.EFAULT);
            if (isSource) {
                sender.next().failure(Errno.EFAULT);
            } else {
                sender.next().success();
            }
            sender.transfer(receiver, Message.tagged(2, size));
        }
    }

    @ParameterizedTest
    @CsvSource({"8, true", "8, false", "3000000, true", "3000000, false"})
    void aMappedFileThatIsTruncatedFailsItsOperationAlone(int size, boolean isSource, @TempDir Path directory)
            throws IOException {
        try (Arena arena = Arena.ofShared();
                FileChannel file = FileChannel.open(
                        directory.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            Memory mapped = Memory.wrap(file.map(FileChannel.MapMode.READ_WRITE, 0, size, arena));
            RemoteRegion region = sender.endpoint().share(sender.domain().register(mapped), RemoteAccess.READ);
            if (isSource) {
                file.truncate(0);
                receiver.post(e -> e.tryRead(receiver.peer(sender), region, 0, receiver.allocate(size), 0, size, 1));
                receiver.next().failure(Errno.EREMOTEIO);
            } else {
                receive(receiver, 1, mapped);
                file.truncate(0);
                send(sender, receiver.address(), 1, sender.allocate(size));
                receiver.next().failure(Errno.EFAULT);
                sender.next();
            }
            sender.transfer(receiver, Message.tagged(2, size));
        }
    }

    @Test
    void compiledCodeFailsTheSameReceiveOfATruncatedFile(@TempDir Path directory) throws IOException {
        try (Arena arena = Arena.ofShared();
                FileChannel file = FileChannel.open(
                        directory.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            Memory mapped = Memory.wrap(file.map(FileChannel.MapMode.READ_WRITE, 0, 8, arena));
            Memory source = sender.allocate(8);
            for (int left = 50_000; left >= 0; left--) {
                receive(receiver, 1, mapped);
                file.truncate(left == 0 ? 0 : 8);
                send(sender, receiver.address(), 1, source);
                var _ = left == 0
                        ? receiver.next().failure(Errno.EFAULT)
                        : receiver.next().success();
                sender.next();
            }
        }
    }
}
