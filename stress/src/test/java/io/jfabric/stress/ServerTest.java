package io.jfabric.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.CompletionFlag;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.Statistics;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.standin.Heap;
import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that outlives its clients, and its own shortages. {@code -Djfabric.test.clients=100000} has more of them. */
@ParameterizedClass
@EnumSource(
        value = Fabrics.class,
        names = {"SHM", "EFA_SOFT"})
class ServerTest {
    private static final int NOTE = 4096;

    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Hints hints;

    ServerTest(Fabrics fabric) {
        hints = fabric.hints.set("FI_UNEXPECTED_BYTES", "1M");
    }

    /** Has a new endpoint inject some notes and leave. */
    private static void visit(Node host, Peer server, Memory note, int count) {
        try (Endpoint client =
                host.domain().endpoint().bind(host.peers()).bind(host.queue()).enable()) {
            for (int i = 0; i < count; i++) {
                host.testbed().driveUntil("room", () -> client.tryInjectTagged(server, 99, note, 0, NOTE));
            }
        }
    }

    private void visit(Partner server, int clients, int notes) {
        Node host = testbed.open(hints);
        Memory note = host.allocate(NOTE);
        for (int i = 0; i < clients; i++) {
            visit(host, host.peer(server), note, notes);
            testbed.drive();
        }
        assertThat(host.unread()).isEmpty();
    }

    private static void awaitTheBound(Partner server) {
        server.run(node -> node.testbed()
                .driveUntil(
                        "the bound",
                        () -> node.endpoint().statistics().unexpectedMessages() * NOTE > 3L * Fabrics.MIB / 2));
        server.settle();
        assertThat(server.<Long>call(node -> node.endpoint().statistics().unexpectedMessages() * NOTE))
                .isLessThan(3L * Fabrics.MIB);
    }

    @Test
    void atTheBoundNewcomersWaitAndLoseNothingWhileConnectedPeersGetThrough() {
        Child server = testbed.spawn(hints);
        Node regular = testbed.open(hints);
        Fabrics.talk(regular, server);
        visit(server, 200, 8);
        awaitTheBound(server);
        long stored = server.call(node -> node.endpoint().statistics().unexpectedMessages());
        regular.send(server, Message.tagged(1, 8));
        testbed.driveUntil(
                "the regular's message",
                () -> server.call(node -> node.endpoint().statistics().unexpectedMessages() > stored));
        server.run(node -> {
            Memory inbox = node.allocate(NOTE);
            for (int i = 0; i < 200 * 8; i++) {
                node.post(e -> e.tryReceiveTagged(99, inbox, 0, NOTE, 0));
                node.next().success();
            }
            assertThat(node.endpoint().statistics().discardedMessages()).isZero();
        });
    }

    @Test
    void aNewcomerWhoseMessageHasAReceiveGetsPastLeftoversAndTheirLossIsReported() {
        Child server = testbed.spawn(hints);
        visit(server, 200, 8);
        awaitTheBound(server);
        testbed.open(hints).transfer(server, Message.tagged(1, 8));
        awaitTheBound(server);
        assertThat(server.unread())
                .isNotEmpty()
                .allMatch(loss -> loss.errno() == Errno.ENOMEM && loss.is(CompletionFlag.DEPARTURE));
        assertThat(server.<Long>call(node -> node.endpoint().statistics().discardedMessages()))
                .isEqualTo(8L * server.unread().size());
    }

    @Test
    void oneClientThatFillsTheCapAndLeavesKeepsNobodyOut() {
        Node server = testbed.open(hints);
        Node flooder = testbed.open(hints);
        Memory note = flooder.allocate(NOTE);
        do {
            while (flooder.endpoint().tryInjectTagged(flooder.peer(server), 99, note, 0, NOTE)) {}
            testbed.settle();
        } while (flooder.endpoint().tryInjectTagged(flooder.peer(server), 99, note, 0, NOTE));
        flooder.close();
        testbed.settle();
        testbed.open(hints).transfer(server, Message.tagged(1, 8));
        assertThat(server.endpoint().statistics().discardedMessages()).isZero();
    }

    @Test
    void onRequestWhatTheDepartedHaveLeftMakesRoomAndIsCounted() {
        Node server = testbed.open(hints, (_, builder) -> builder.option(EndpointOption.DISCARD_DEPARTED, true));
        visit(server, 200, 8);
        testbed.driveUntil("all notes", () -> {
            Statistics now = server.endpoint().statistics();
            return now.discardedMessages() + now.unexpectedMessages() == 200 * 8;
        });
        assertThat(server.endpoint().statistics().unexpectedMessages() * NOTE)
                .isBetween((long) Fabrics.MIB, 3L * Fabrics.MIB);
        assertThat(server.unread()).isEmpty();
    }

    @Test
    void whenClientsHaveComeAndGoneAllIsBackWhereItStarted() {
        int clients = Integer.getInteger("jfabric.test.clients", 2000);
        Child server = testbed.spawn(hints, "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1");
        Address address = server.call(
                node -> node.keep("server", dropsWhoeverLeaves(node)).endpoint().address());
        Node host = testbed.open(hints);
        Memory note = host.allocate(NOTE);
        List<List<Long>> held = new ArrayList<>();
        for (long visits = 0; visits < 1000 + clients; ) {
            visit(host, host.peer(address), note, 1);
            long sofar = ++visits;
            if (visits % 100 == 0) {
                testbed.driveUntil(
                        "the server",
                        () -> server.call(node -> node.kept("server", AsyncEndpoint.class)
                                        .endpoint()
                                        .statistics()
                                        .discardedMessages()
                                == sofar));
            }
            if (visits == 1000 || visits == 1000 + clients) {
                held.add(server.call(_ -> holdings()));
            }
        }
        IO.println("heap, resident bytes, mappings, descriptors and threads, before and after: " + held);
        assertThat(held.getLast().get(0) - held.getFirst().get(0)).isLessThan(256 << 10);
        assertThat(held.getLast().get(1) - held.getFirst().get(1)).isLessThan(16 << 20);
        assertThat(held.getLast().subList(2, 5)).isEqualTo(held.getFirst().subList(2, 5));
    }

    private static AsyncEndpoint dropsWhoeverLeaves(Node node) {
        AddressVector clients = node.domain().openAddressVector();
        AsyncEndpoint server = AsyncEndpoint.open(
                node.domain(), clients, builder -> builder.option(EndpointOption.REPORT_DEPARTURES, true));
        server.onError(gone -> {
            Peer client = clients.insert(gone.sourceAddress().orElseThrow());
            server.disconnect(client);
            clients.remove(client);
        });
        return server;
    }

    private static List<Long> holdings() throws IOException {
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return Stream.concat(Stream.of(heap, Holdings.residentBytes()), Holdings.handles().stream())
                .toList();
    }

    @Test
    void whatIsPostedAfterARestartArrives() throws IOException {
        Hints named = hints.source(ServiceName.local(Integer.toString(Loopback.freePort())));
        Node client = testbed.open(hints);
        Node server = testbed.open(named);
        Fabrics.talk(client, server);
        client.setPaused(true);
        server.close();
        Node successor = testbed.open(named);
        successor.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0));
        client.post(e -> e.tryInject(client.peer(successor), Memory.NONE, 0, 0));
        client.setPaused(false);
        successor.next().success();
        testbed.settle();
        assertThat(client.unread()).isEmpty();
    }

    @Test
    void aSenderThatIsHungUpOnHearsOfWhatItHadSent() {
        Node client = testbed.open(hints);
        Node server = testbed.open(hints);
        Fabrics.talk(client, server);
        server.setPaused(true);
        server.endpoint().disconnect(server.peer(client));
        server.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0));
        client.post(e -> e.tryInject(client.peer(server), Memory.NONE, 0, 0));
        server.setPaused(false);
        testbed.driveUntil(
                "the message or an error",
                () -> !server.unread().isEmpty() || !client.unread().isEmpty());
        Fabrics.talk(client, server);
    }

    @Test
    void disconnectingAlsoEndsACallThatHasNotBeenHeard() {
        Node client = testbed.open(hints);
        Node server = testbed.open(hints);
        server.setPaused(true);
        client.send(server, Message.tagged(1, Fabrics.MIB));
        testbed.settle();
        server.endpoint().disconnect(server.peer(client));
        server.setPaused(false);
        client.next(1).failure(Errno.ECONNRESET, Errno.ECONNREFUSED);
    }

    @Test
    void aPassingShortageOfHeapLeavesTheEndpointWorking() {
        Child server = testbed.spawn(hints, "-Xmx32m", "-XX:+UseSerialGC");
        Fabrics.talk(testbed.open(hints), server);
        Address address = server.address();
        Node early = testbed.open(hints);
        CompletableFuture<Void> visit = CompletableFuture.runAsync(
                () -> early.endpoint().tryInjectTagged(early.peer(address), 1, Memory.NONE, 0, 0),
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
        early.setPaused(true);
        server.run(_ -> fillTheHeapFor(2_000_000_000L));
        testbed.join(visit);
        early.setPaused(false);
        server.receive(Message.tagged(1, 0));
        server.next(1).success();
        testbed.open(hints).transfer(server, Message.tagged(2, 8));
    }

    private static void fillTheHeapFor(long nanos) {
        long end = System.nanoTime() + nanos;
        Object[] hog = Heap.fill();
        while (System.nanoTime() < end && hog.length > 0) {}
    }

    @Test
    void threadsSleepWhileAFullQueueStopsTheIntake() throws InterruptedException {
        Node client = testbed.open(hints);
        Child server = testbed.spawn(hints.progress(Progress.AUTO), "-Xmx512m");
        server.run(node -> {
            node.setPaused(true);
            for (int i = 0; i < 270_000; i++) {
                assertThat(node.endpoint().tryReceive(Memory.NONE, 0, 0, 0)).isTrue();
            }
        });
        for (int sent = 0; sent < 262_200; sent++) {
            client.post(e -> e.tryInject(client.peer(server), Memory.NONE, 0, 0));
        }
        testbed.settle();
        long before = server.call(_ -> cpuNanos());
        Thread.sleep(2000);
        assertThat(server.call(_ -> cpuNanos()) - before).isLessThan(400_000_000L);
    }

    private static long cpuNanos() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("jfabric"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
                .sum();
    }

    @Test
    void thousandsOfWaitingSendsAreCancelledInAnyOrderAndEachEndsOnce() {
        Node server = testbed.open(hints);
        Node client = testbed.open(hints);
        Fabrics.talk(server, client);
        client.setPaused(true);
        Peer peer = server.peer(client);
        Memory reply = server.allocate(Fabrics.MIB);
        List<Long> contexts = new ArrayList<>();
        while (server.endpoint().trySendTagged(peer, 1, reply, 0, Fabrics.MIB, contexts.size())) {
            contexts.add((long) contexts.size());
        }
        assertThat(contexts).hasSizeGreaterThan(1000);
        Collections.shuffle(contexts, new Random(1));
        assertThat(contexts).allMatch(context -> server.endpoint().cancelSend(peer, context));
        client.setPaused(false);
        testbed.driveUntil("every entry", () -> server.unread().size() >= contexts.size());
        assertThat(server.unread()).allMatch(outcome -> outcome.errno() == Errno.ECANCELED);
        assertThat(server.unread().stream().map(Outcome::context).sorted())
                .isEqualTo(contexts.stream().sorted().toList());
    }
}
