package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static io.jfabric.conformance.harness.Message.tagged;
import static io.jfabric.net.Net.KEYED;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionLevel;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.ServiceName;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Child;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What has completed on TCP reaches its peer, although its sender makes no further call. */
class UnattendedSendTest {
    private static final int SIZE = 8000;

    @AutoClose
    private final Testbed testbed = new Testbed();

    private static Hints hints(boolean encrypted) {
        return KEYED.set("FI_EFA_SOFT_ENCRYPT", encrypted ? "on" : "off");
    }

    private static boolean inject(Node node, Peer peer, int id, int size) {
        return node.endpoint().tryInject(peer, Memory.wrap(Payload.bytes(id, size)), 0, size);
    }

    private static void expect(Node receiver, int count, int size) {
        Message[] messages = Message.many(count, id -> plain(id, size));
        receiver.receive(messages);
        receiver.received(messages);
    }

    @ParameterizedTest
    @CsvSource({"false,1", "true,1", "false,30", "true,30"})
    void firstMessagesAndLaterBurstsLeave(boolean encrypted, int count) {
        Node sender = testbed.open(hints(encrypted));
        Node receiver = testbed.open(hints(encrypted));
        sender.setPaused(true);
        Peer peer = sender.peer(receiver);
        for (int burst = 0; burst < 2; burst++) {
            for (int id = 0; id < count; id++) {
                assertThat(inject(sender, peer, id, 8)).isTrue();
            }
            expect(receiver, count, 8);
        }
    }

    /** Fills the sockets to a receiver that does not read, with a write from some memory. */
    private void congest(Node sender, Node receiver, Memory source) {
        RemoteRegion region = receiver.share(MemoryKind.NATIVE, source.byteSize());
        sender.transfer(receiver, tagged(99, 8));
        receiver.transfer(sender, tagged(98, 8));
        receiver.setPaused(true);
        sender.post(e -> e.tryWrite(sender.peer(receiver), region, 0, source, 0, source.byteSize(), 7));
        testbed.settle();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInjectBehindAFullSocketLeavesOnceThereIsRoom(boolean encrypted) {
        Node sender = testbed.open(hints(encrypted));
        Node receiver = testbed.open(hints(encrypted));
        congest(sender, receiver, sender.allocate(64 * Net.MIB));
        assertThat(inject(sender, sender.peer(receiver), 0, SIZE)).isTrue();
        sender.setPaused(true);
        receiver.setPaused(false);
        expect(receiver, 1, SIZE);
    }

    @Test
    void anInjectIsRefusedBehindMemoryThatOnlyItsOwnThreadCanSend() {
        Node sender = testbed.open(KEYED);
        Node receiver = testbed.open(KEYED);
        try (Arena confined = Arena.ofConfined()) {
            congest(sender, receiver, Memory.wrap(confined.allocate(64 * Net.MIB)));
            assertThat(inject(sender, sender.peer(receiver), 0, SIZE)).isFalse();
            receiver.setPaused(false);
            sender.post(_ -> inject(sender, sender.peer(receiver), 0, SIZE));
            sender.next(7).success();
            expect(receiver, 1, SIZE);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theExitWaitsForASlowLink(boolean encrypted) throws Exception {
        Node server = testbed.open(Tunnel.named(hints(encrypted)));
        Child client = testbed.spawn(hints(encrypted));
        try (Tunnel tunnel = new Tunnel(server)) {
            String port = tunnel.entrance().service();
            server.receive(tagged(9, 0));
            client.run(node -> {
                Peer peer = node.peer(node.domain().resolve(new ServiceName("127.0.0.1", port)));
                node.post(e -> e.trySendTagged(new Transfer().peer(peer).tag(9).level(CompletionLevel.DELIVERY)));
                node.next().success();
            });
            server.next(9).success();
            tunnel.toServer.held = true;
            client.run(node -> {
                node.setPaused(true);
                Peer peer = node.peer(node.domain().resolve(new ServiceName("127.0.0.1", port)));
                for (int id = 0; id < 3; id++) {
                    assertThat(inject(node, peer, id, SIZE)).isTrue();
                }
                CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS).execute(() -> System.exit(0));
            });
            Thread.sleep(1000);
            assertThat(client.handle().isAlive()).isTrue();
            tunnel.toServer.held = false;
            expect(server, 3, SIZE);
            testbed.join(client.handle().onExit());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAnIdleClientPostsAfterARestartIsForTheNewServer(boolean receivesFirst) throws IOException {
        Hints named = Tunnel.named(KEYED);
        Node client = testbed.open(KEYED);
        Node old = testbed.open(named);
        client.transfer(old, tagged(1, 8));
        old.transfer(client, tagged(2, 8));
        client.setPaused(true);
        old.close();
        Node fresh = testbed.open(named);

        Message reply = tagged(4, 8);
        if (receivesFirst) {
            reply.receive(client, reply.incoming(client).peer(client.peer(fresh)));
        }
        client.send(fresh, tagged(3, 8));
        client.setPaused(false);
        client.sent(tagged(3, 8));
        fresh.receive(tagged(3, 8));
        fresh.received(tagged(3, 8));
        if (receivesFirst) {
            fresh.send(client, reply);
            client.received(reply);
        }
        assertThat(client.unread()).isEmpty();
    }
}
