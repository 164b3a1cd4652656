package io.jfabric.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jfabric.Address;
import io.jfabric.EndpointBuilder;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.ServiceName;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.Loopback;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** jfabric in a JVM that does other things, and among processes that come and go. */
@ParameterizedClass
@EnumSource(Fabrics.class)
class GuestTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Fabrics fabric;
    private final Hints hints;

    GuestTest(Fabrics fabric) {
        this.fabric = fabric;
        hints = fabric.hints;
    }

    /** Runs in a class loader of its own, and sends one message. */
    public static final class Tenant implements BiFunction<String, String, String> {
        @Override
        public String apply(String fabric, String to) {
            try (Testbed own = new Testbed()) {
                Node node = own.open(Fabrics.valueOf(fabric).hints);
                node.post(e -> e.trySend(
                        node.peer(Address.parse(to)), Payload.fill(node.allocate(Fabrics.MIB), 1), 0, Fabrics.MIB, 0));
                node.next().success();
                return node.address().toText();
            }
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void copiesInOtherClassLoadersAreDistinctEndpointsThatCanTalk() throws Exception {
        List<java.net.URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        Node node = testbed.open(hints);
        Set<String> addresses = new HashSet<>(Set.of(node.address().toText()));
        for (int copy = 0; copy < 2; copy++) {
            try (var loader = new java.net.URLClassLoader(
                    path.toArray(java.net.URL[]::new), ClassLoader.getPlatformClassLoader())) {
                var tenant = (BiFunction<String, String, String>) loader.loadClass(Tenant.class.getName())
                        .getConstructor()
                        .newInstance();
                FutureTask<String> task = new FutureTask<>(
                        () -> tenant.apply(fabric.name(), node.address().toText()));
                Thread thread = Thread.ofPlatform().unstarted(task);
                thread.setContextClassLoader(loader);
                node.receive(Message.plain(1, Fabrics.MIB));
                thread.start();
                addresses.add(testbed.join(task));
                node.received(Message.plain(1, Fabrics.MIB));
            }
        }
        assertThat(addresses).hasSize(3);
    }

    @Test
    void ofTwoThatAskForADeadOwnersNameAtOnceOneWins(@TempDir Path directory) throws IOException {
        Hints base = hints.set("FI_SHM_DIR", directory.toString());
        List<Child> rivals = List.of(testbed.spawn(base), testbed.spawn(base));
        for (int round = 0; round < 4; round++) {
            Hints named = base.source(ServiceName.local(Integer.toString(Loopback.freePort())));
            Child owner = testbed.spawn(named);
            Address name = owner.address();
            owner.kill();
            long moment = System.nanoTime() + 50_000_000; // the clock is the host's
            rivals.forEach(rival -> rival.run(
                    node -> node.keep("claim", CompletableFuture.supplyAsync(() -> claim(node, name, moment)))));
            assertThat(rivals.stream()
                            .map(rival -> rival.call(node ->
                                    node.kept("claim", CompletableFuture.class).get())))
                    .containsExactlyInAnyOrder("won", "EADDRINUSE");
        }
    }

    private static String claim(Node node, Address name, long moment) {
        EndpointBuilder builder =
                node.domain().endpoint().bind(node.peers()).bind(node.queue()).at(name);
        while (System.nanoTime() < moment) {
            Thread.onSpinWait();
        }
        try {
            builder.enable();
            return "won";
        } catch (FabricException e) {
            return e.errno().name();
        }
    }

    @Test
    void childProcessesCorruptNothingAndDoNotKeepADeadParentAlive() {
        Node node = testbed.open(hints);
        Child parent = testbed.spawn(hints);
        Fabrics.talk(node, parent);
        parent.run(own -> own.keep("children", CompletableFuture.supplyAsync(GuestTest::startChildren)));
        do {
            Fabrics.talk(node, parent);
        } while (!parent.call(
                own -> own.kept("children", CompletableFuture.class).isDone()));
        ProcessHandle orphan = ProcessHandle.of(parent.<Long>call(own ->
                        (Long) own.kept("children", CompletableFuture.class).get()))
                .orElseThrow();
        try {
            node.post(e -> e.tryReceive(node.peer(parent), Memory.NONE, 0, 0, 0));
            parent.kill();
            node.next().failure(Errno.ECONNRESET);
            assertThat(orphan.isAlive()).isTrue();
        } finally {
            orphan.destroyForcibly();
        }
    }

    private static long startChildren() {
        try {
            for (int i = 0; i < 99; i++) {
                new ProcessBuilder("true").start().onExit().join();
            }
            return new ProcessBuilder("sleep", "100").start().pid();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closing a shared arena interrupts every thread of the JVM. */
    @Test
    void neitherSteadyTrafficNorADepartingPeerClosesASharedArena(@TempDir Path directory) throws IOException {
        Path log = directory.resolve("handshakes");
        Child receiver = testbed.spawn(hints, "-Xlog:handshake=info:file=" + log);
        Address target = receiver.address();
        int size = 20_000;
        receiver.run(node -> node.keep("inbox", node.allocate(size)));
        Partner.Task<Long> receive = node -> {
            node.post(e -> e.tryReceive(node.kept("inbox", Memory.class), 0, size, 0));
            return node.next().success().byteCount();
        };
        Node sender = testbed.open(hints);
        for (int i = 0; i < 320; i++) {
            Node from = i < 300 ? sender : testbed.open(hints);
            Memory region = from.domain().allocate(size);
            from.post(e -> e.trySend(from.peer(target), region, 0, size, 0));
            assertThat(receiver.call(receive)).isEqualTo(size);
            from.next().success();
            if (i >= 300) {
                from.close();
            }
        }
        receiver.settle();
        assertThat(Files.readString(log)).doesNotContain("CloseScopedMemory");
        receiver.run(_ -> {
            try (Arena arena = Arena.ofShared()) {
                arena.allocate(1).fill((byte) 1);
            }
        });
        assertThat(Files.readString(log)).as("the log shows such closes").contains("CloseScopedMemory");
    }

    @Test
    void noSignalHandlerIsInstalled() {
        Partner.Task<String> handlers = _ -> Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.matches("Sig(Cgt|Ign).*"))
                .collect(Collectors.joining());
        Child child = testbed.spawn(hints);
        Fabrics.talk(child, testbed.open(hints));
        assertThat(child.call(handlers)).isEqualTo(child.call(_ -> Bare.handlers()));
    }

    /** A JVM that has not loaded jfabric. */
    static final class Bare {
        public static void main(String[] arguments) throws IOException {
            IO.print(Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.matches("Sig(Cgt|Ign).*"))
                    .collect(Collectors.joining()));
        }

        static String handlers() throws IOException {
            return new ProcessBuilder(
                            ProcessHandle.current().info().command().orElseThrow(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            Bare.class.getName())
                    .start()
                    .inputReader()
                    .readAllAsString();
        }
    }

    @Test
    void aSenderKilledAtAnyMomentLeavesNoPartialMessageAndOthersGoOn() {
        Node receiver = testbed.open(hints);
        Node bystander = testbed.open(hints);
        Address target = receiver.address();
        Memory inbox = receiver.allocate(4096);
        for (int round = 1; round <= 5; round++) {
            Child sender = testbed.spawn(hints);
            sender.run(node -> Thread.ofPlatform().daemon().start(() -> {
                Memory letter = node.allocate(4096);
                for (long id = 0; ; ) {
                    id += node.endpoint().tryInjectTagged(node.peer(target), id, Payload.fill(letter, id), 0, 4096)
                            ? 1
                            : 0;
                }
            }));
            for (long id = 0; ; id++) {
                long tag = id;
                receiver.post(e -> e.tryReceiveTagged(receiver.peer(sender), tag, inbox, 0, 4096, 0));
                if (receiver.next().errno() != null) {
                    assertThat(id).isGreaterThan(1000L * round);
                    break;
                }
                Payload.check(inbox, id);
                if (id == 1000L * round) {
                    sender.kill();
                }
            }
            assertThat(receiver.endpoint().statistics().unexpectedMessages()).isZero();
            Fabrics.talk(bystander, receiver);
        }
    }

    @Test
    void aFloodOfAReceiverThatPostsNothingIsHeldBackAndLosesNothing() {
        int count = 1_000_000;
        Node sender = testbed.open(hints);
        Child receiver = testbed.spawn(hints, "-Xmx64m");
        long before = receiver.call(_ -> Holdings.residentBytes());
        Memory message = sender.allocate(4096);
        Peer peer = sender.peer(receiver);
        AtomicLong sent = new AtomicLong();
        BooleanSupplier injectOne = () -> {
            message.segment().set(JAVA_LONG, 0, sent.get());
            return sender.endpoint().tryInject(peer, message, 0, message.byteSize()) && sent.incrementAndGet() > 0;
        };
        testbed.driveUntil("half of the cap", () -> injectOne.getAsBoolean() && sent.get() > 4096);
        do {
            while (injectOne.getAsBoolean()) {}
            receiver.settle();
            testbed.settle();
        } while (injectOne.getAsBoolean());
        assertThat(sent.get() * 4096).isBetween(16L * Fabrics.MIB, 32L * Fabrics.MIB + (32 << 10));
        assertThat(receiver.call(_ -> Holdings.residentBytes()) - before).isLessThan(100L * Fabrics.MIB);

        sender.setPaused(true);
        Thread rest = Thread.ofPlatform().daemon().start(() -> {
            while (!injectOne.getAsBoolean() || sent.get() < count) {}
            sender.setPaused(false);
        });
        receiver.run(node -> {
            Memory memory = node.allocate(4096);
            for (long i = 0; i < count; i++) {
                node.post(e -> e.tryReceive(memory, 0, memory.byteSize(), 0));
                node.next().success();
                assertEquals(i, memory.segment().get(JAVA_LONG, 0));
            }
        });
        testbed.driveUntil("the sender", () -> !rest.isAlive());
    }

    @Test
    void aReusedBufferNeverShowsAPeerWhatItHeldBefore() {
        Node owner = testbed.open(hints);
        Node first = testbed.open(hints);
        for (int round = 0; round < 20; round++) {
            Fabrics.talk(owner, first);
            MemoryRegion region = owner.domain().allocate(Fabrics.MIB);
            RemoteRegion shared = owner.endpoint().share(region, RemoteAccess.READ);
            try (Node reader = testbed.open(hints)) {
                Buffer seen = reader.buffer(MemoryKind.NATIVE, Fabrics.MIB).fill(1);
                reader.post(e -> e.tryRead(reader.peer(owner), shared, 0, seen.memory(), 0, Fabrics.MIB, 0));
                reader.next().success();
                seen.checkUntouched();

                Payload.fill(region, 2);
                region.close();
                reader.post(e -> e.tryRead(reader.peer(owner), shared, 0, seen.memory(), 0, 4096, 0));
                reader.next().failure(Errno.ENOKEY);
                owner.transfer(
                        reader, Message.tagged(3, 1 + round)); // whose guard bytes show that nothing more has come
            }
        }
    }
}
