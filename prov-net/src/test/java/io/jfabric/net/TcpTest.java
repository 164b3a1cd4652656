package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static io.jfabric.conformance.harness.Message.tagged;
import static io.jfabric.net.Net.KEYED;
import static io.jfabric.net.Tunnel.named;
import static io.jfabric.net.Tunnel.portOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.standin.Garbage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** efa-soft's doors, names and deaths, on loopback. */
class TcpTest {

    @AutoClose
    private final Testbed testbed = new Testbed();

    @AutoClose
    private final LogLines log = new LogLines();

    private static Outcome sendTo(Node node, Address address) {
        node.post(e -> e.trySend(node.peer(address), Memory.NONE, 0, 0, 0));
        return node.next();
    }

    @Test
    void itListensOnLoopbackAndItsSecretIsNotLogged() {
        Address address = testbed.open(Net.TCP).address();
        assertThat(address.secret()).hasSize(16);
        assertThat(address.toString()).contains("/127.0.0.1:").doesNotContain("@");
        assertThatThrownBy(() -> Fabric.require(Net.TCP.set("FI_EFA_IFACE", "none0")))
                .hasMessageContaining("none0");
    }

    @Test
    void aWrongSecretOrKeyGetsNothingIn() {
        Node server = testbed.open(KEYED);
        Address real = server.address();
        server.receive(plain(1, 0));
        sendTo(testbed.open(Net.TCP), Address.of(real.format(), real.identity(), real.route(), new byte[16]))
                .failure(Errno.ECONNREFUSED);
        sendTo(testbed.open(Net.TCP.set("FI_EFA_AUTH_KEY", "another")), Address.parse(real.toString()))
                .failure(Errno.ECONNREFUSED);
        assertThat(sendTo(testbed.open(Net.TCP), Address.parse(real.toString()))
                        .failure(Errno.EACCES)
                        .message())
                .contains("FI_EFA_AUTH_KEY");
        assertThat(server.unread()).isEmpty();
        assertThat(log.lines).hasSize(2).allMatch(line -> line.contains("turned away"));

        sendTo(testbed.open(KEYED), Address.parse(real.toString())).success();
        server.next(1).success();
    }

    @Test
    void silentStrangersAreBoundedAndDoNotKeepPeersOut() throws IOException {
        Node server = testbed.open(Net.TCP);
        List<Socket> strangers = new ArrayList<>();
        try {
            while (strangers.size() < 300) {
                strangers.add(new Socket(InetAddress.getLoopbackAddress(), portOf(server)));
            }
            assertThat(strangers.getFirst().getInputStream().readAllBytes())
                    .as("the oldest is dropped, and told only to try again")
                    .containsExactly(9, 1, 0, 0, 0, 0, 0, 0);
            testbed.open(Net.TCP).transfer(server, plain(1, Net.MIB));
        } finally {
            for (Socket stranger : strangers) {
                stranger.close();
            }
        }
    }

    @Test
    void aNameNeedsTheKeyAndHasOneOwner() throws IOException {
        Hints keyless = named(Net.TCP);
        assertThatThrownBy(() -> testbed.open(keyless)).hasMessageContaining("FI_EFA_AUTH_KEY");
        Hints hints = named(KEYED);
        testbed.open(hints);
        assertEquals(
                Errno.EADDRINUSE,
                assertThrows(FabricException.class, () -> testbed.open(hints)).errno());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestartUnderTheSameNameFailsTheSendInFlightAndTakesNewTraffic(boolean shm) throws IOException {
        Hints base = shm ? KEYED.provider(TcpAndShmProvider.NAME) : KEYED;
        Hints hints = named(base);
        Node client = testbed.open(base);
        Child server = testbed.spawn(hints);
        assertThat(client.domain().resolve(hints.source().orElseThrow())).isEqualTo(server.address());
        client.transfer(server, tagged(1, 8));
        client.send(server, tagged(2, 16 * Net.MIB));
        server.kill();
        Node successor = testbed.open(hints);
        client.next().failure(Errno.ECONNRESET);
        client.transfer(successor, tagged(3, Net.MIB));
        successor.transfer(client, tagged(4, 8));
    }

    @Test
    void anInjectOutlivesASenderThatExitsWithoutClosing() {
        Node receiver = testbed.open(Net.TCP);
        receiver.setPaused(true);
        Address target = receiver.address();
        Child sender = testbed.spawn(Net.TCP);
        sender.run(node -> {
            node.setPaused(true);
            node.post(e -> e.tryInjectTagged(node.peer(target), 1, Payload.fill(node.allocate(99), 1), 0, 99));
        });
        sender.exit();
        Message message = tagged(1, 99);
        message.receive(receiver, message.incoming(receiver).peer(receiver.peer(sender)));
        receiver.setPaused(false);
        receiver.received(message);
    }

    @Test
    void aSenderMayLeaveWithAllItsCreditUnreadWhileTheReceiverAnswers() {
        Node sender = testbed.open(Net.TCP);
        Node receiver = testbed.open(Net.TCP);
        for (int i = 0; i < 600; i++) {
            sender.transfer(receiver, plain(1, 4000));
        }
        testbed.settle();
        receiver.setPaused(true);
        Memory memory = sender.allocate(4000);
        int sent = 0;
        while (sender.endpoint().tryInject(sender.peer(receiver), memory, 0, 4000)
                || (sender.endpoint().progress() > 0
                        && sender.endpoint().tryInject(sender.peer(receiver), memory, 0, 4000))) {
            sent++;
        }
        sender.endpoint().close();
        assertThat(sender.unread()).isEmpty();
        Memory inbox = receiver.allocate(4000);
        receiver.post(e -> e.tryInject(receiver.peer(sender), inbox, 0, 8));
        for (int i = 0; i < sent; i++) {
            receiver.post(e -> e.tryReceive(inbox, 0, 4000, 7));
        }
        receiver.setPaused(false);
        for (int i = 0; i < sent; i++) {
            receiver.next(7).success();
        }
        assertThat(sent * 4000).isGreaterThan(400 * Net.KIB);
    }

    @Test
    void aSubnetOrAnAddressChoosesTheInterface() {
        for (String name : List.of("127.0.0.0/8", " 127.9.9.9 / 8", "127.0.0.1", "203.0.113.0/24, 127.0.0.0/31")) {
            Node node = testbed.open(Net.TCP.need(Capability.REMOTE_COMM).set("FI_EFA_IFACE", name));
            assertThat(node.address().toString()).as(name).contains("/127.0.0.1:");
        }
        for (String name : List.of("127.0.0.0/33", "127/8", "127.0.0.0/x", "203.0.113.0/24")) {
            assertThatThrownBy(() -> Fabric.require(Net.TCP.set("FI_EFA_IFACE", name)))
                    .hasMessageContaining(name);
        }
        assertThat(log.lines).isEmpty();
    }

    @Test
    void aPeerOfAnotherReleaseIsToldSo() throws IOException {
        try (Socket old = new Socket(InetAddress.getLoopbackAddress(), portOf(testbed.open(Net.TCP)))) {
            old.getOutputStream().write(new byte[] {'j', 'f', 'a', 'b', 0, 1});
            assertThat(old.getInputStream().readNBytes(2)).containsExactly(9, 3);
        }
        testbed.driveUntil("the log", () -> log.lines.toString().contains("another release"));
    }

    @Test
    void aStoppedProcessIsNotTakenForDead() throws Exception {
        Hints impatient = Net.TCP.set("FI_EFA_SOFT_TIMEOUT", "3");
        Node node = testbed.open(impatient);
        Child sleeper = testbed.spawn(impatient);
        RemoteRegion region = sleeper.share(MemoryKind.NATIVE, 64 * Net.MIB);
        node.transfer(sleeper, plain(1, 8));
        signal(sleeper, "STOP");
        node.post(e -> e.tryWrite(
                node.peer(sleeper),
                region,
                0,
                Payload.fill(node.allocate(region.byteSize()), 1),
                0,
                region.byteSize(),
                0));
        assertThat(node.queue().await(_ -> {}, 1, Duration.ofSeconds(7))).isZero();
        signal(sleeper, "CONT");
        node.next().success();
        sleeper.at(region, buffer -> buffer.check(1));
    }

    private static void signal(Child child, String name) throws Exception {
        assertThat(new ProcessBuilder(
                                "sh",
                                "-c",
                                "kill -" + name + " " + child.handle().pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void bothSidesMayDialAtOnce() {
        Node one = testbed.open(Net.TCP);
        Node other = testbed.open(Net.TCP);
        Message[] out = Message.many(50, i -> plain(i, 3000L * i));
        Message[] back = Message.many(50, i -> plain(100 + i, 3000L * i));
        one.send(other, out[0]);
        other.send(one, back);
        one.send(other, Arrays.copyOfRange(out, 1, out.length));
        other.receive(out);
        one.receive(back);
        other.received(out);
        one.received(back);
    }

    @Test
    void aWildcardReceiveSeesBothTransportsAndOnlyOneHasASocket() throws IOException {
        Hints withShm = Net.TCP.provider(TcpAndShmProvider.NAME);
        Node hub = testbed.open(withShm);
        testbed.open(withShm).transfer(hub, plain(1, Net.MIB));
        assertThat(connectionsTo(hub)).isZero();
        hub.receive(plain(2, 8), plain(3, 8));
        testbed.open(withShm, (_, builder) -> builder.option(EndpointOption.SHARED_MEMORY_PERMITTED, false))
                .send(hub, plain(2, 8));
        hub.received(plain(2, 8));
        testbed.open(withShm).send(hub, plain(3, 8));
        hub.received(plain(3, 8));
        assertThat(connectionsTo(hub)).isOne();
    }

    private static long connectionsTo(Node node) throws IOException {
        String established = "\\s*\\d+: \\w+:%04X \\w+:\\w+ 01 .*".formatted(portOf(node));
        return Files.readAllLines(java.nio.file.Path.of("/proc/net/tcp")).stream()
                .filter(line -> line.matches(established))
                .count();
    }

    @Test
    void threeHundredPeersAreHeard() {
        Node hub = testbed.open(Net.TCP);
        Node host = testbed.open(Net.TCP);
        Peer target = host.peer(hub);
        List<Endpoint> senders = Stream.generate(() -> host.domain()
                        .endpoint()
                        .bind(host.peers())
                        .bind(host.queue())
                        .enable())
                .limit(300)
                .toList();
        for (List<Endpoint> left = senders; !left.isEmpty(); left = left.subList(100, left.size())) {
            for (Endpoint sender : left) {
                hub.receive(plain(1, 0));
                testbed.driveUntil("room", () -> sender.tryInject(target, Memory.NONE, 0, 0));
            }
            assertThat(hub.successes(left.size())).hasSameSizeAs(left);
            left.subList(0, 100).forEach(Endpoint::close);
        }
    }

    @Test
    void aFloodIsHeldBackAtTheCapAndLosesNothing() {
        Node sender = testbed.open(Net.TCP);
        Node receiver = testbed.open(Net.TCP.set("FI_UNEXPECTED_BYTES", "4M"));
        Buffer source = sender.buffer(MemoryKind.NATIVE, 4096);
        int sent = 0;
        for (; sent * 4096 < 2 * Net.MIB; sent++) {
            Memory next = source.fill(sent).memory();
            sender.post(e -> e.tryInject(sender.peer(receiver), next, 0, 4096));
        }
        for (int before = -1; sent > before; testbed.settle()) {
            for (before = sent;
                    sender.endpoint()
                            .tryInject(sender.peer(receiver), source.fill(sent).memory(), 0, 4096); ) {
                sent++;
            }
        }
        assertThat(sent * 4096).isLessThanOrEqualTo(4 * Net.MIB + 32 * Net.KIB);
        Message[] messages = Message.many(sent, i -> plain(i, 4096));
        receiver.receive(messages);
        receiver.received(messages);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 20_000, Net.MIB})
    void theDataPathAllocatesNothing(int size) {
        assertThat(testbed.spawn(Net.TCP).<Long>call(node -> Net.leastGarbage(node, size)))
                .isZero();
    }

    @Test
    void thePollThatTakesATickAllocatesNothing() {
        long least = testbed.spawn(Net.TCP).call(node -> {
            node.transfer(node.testbed().open(Net.TCP), plain(1, 8));
            return Garbage.leastWhileIdle(node.queue(), Duration.ofMillis(700));
        });
        assertThat(least).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 9000, 12 * Net.KIB, 16 * Net.KIB})
    void injectsThatAreReceivedNeverRunOutOfCredit(int size) {
        Node sender = testbed.open(Net.TCP);
        Node receiver = testbed.open(Net.TCP);
        Memory memory = sender.allocate(size);
        for (int i = 0; i < 200; i++) {
            receiver.post(e -> e.tryReceive(memory, 0, size, 0));
            sender.post(e -> e.tryInject(sender.peer(receiver), memory, 0, size));
            assertThat(receiver.next().success().byteCount()).isEqualTo(size);
        }
    }

    @Test
    void connectionsLeaveNoMappingsForTheCollector() {
        testbed.spawn(Net.TCP, "-Xmn1g", "-Xmx2g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .run(node -> {
                    long before = 0;
                    for (int round = 0; round < 60; round++) {
                        try (Node other = node.testbed().open(Net.TCP)) {
                            other.transfer(other, plain(1, 8));
                        }
                        before = round == 9 ? privateBytes() : before;
                    }
                    assertThat(privateBytes() - before).isLessThan(8 * Net.MIB);
                });
    }

    private static long privateBytes() throws IOException {
        return Files.readAllLines(java.nio.file.Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmData:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * Net.KIB)
                .sum();
    }
}
