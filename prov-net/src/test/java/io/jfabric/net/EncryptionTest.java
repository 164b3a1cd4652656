package io.jfabric.net;

import static io.jfabric.conformance.harness.Message.plain;
import static io.jfabric.net.Net.KEYED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionLevel;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What someone on the way of a connection can read and do. A tunnel counts as leaving the host. */
class EncryptionTest {
    private static final String TEXT = "a payload that is nobody else's business";

    @AutoClose
    private final Testbed testbed = new Testbed();

    @AutoClose
    private final LogLines log = new LogLines();

    private static void sendText(Node client, Tunnel tunnel, CompletionLevel level) {
        Peer peer = client.peer(client.domain().resolve(tunnel.entrance()));
        client.post(e -> e.trySend(new Transfer()
                .peer(peer)
                .add(Memory.wrap(TEXT.getBytes(ISO_8859_1)))
                .level(level)));
    }

    private static byte[] receiveText(Node server) {
        byte[] inbox = new byte[TEXT.length()];
        server.post(e -> e.tryReceive(Memory.wrap(inbox), 0, inbox.length, 1));
        return inbox;
    }

    @ParameterizedTest
    @CsvSource({"auto,auto,true", "off,auto,true", "auto,No,true", "on,off,true", "off,0,false"})
    void thePayloadIsHiddenUnlessBothSidesTurnThatOff(String atServer, String atClient, boolean hidden)
            throws IOException {
        Node server = testbed.open(Tunnel.named(KEYED.set("FI_EFA_SOFT_ENCRYPT", atServer)));
        Node client = testbed.open(KEYED.set("FI_EFA_SOFT_ENCRYPT", atClient));
        try (Tunnel tunnel = new Tunnel(server)) {
            byte[] inbox = receiveText(server);
            sendText(client, tunnel, CompletionLevel.DELIVERY);
            client.next().success();
            server.next().success();
            assertThat(inbox).asString(ISO_8859_1).isEqualTo(TEXT);

            String seen = tunnel.toServer.recorded.toString(ISO_8859_1);
            assertThat(seen.contains(TEXT)).isEqualTo(!hidden);
            assertThat(seen).doesNotContain(new String(client.address().secret(), ISO_8859_1));
            server.transfer(client, plain(2, Net.MIB));
        }
    }

    @Test
    void aRecordedConnectionIsOfNoUseLater() throws IOException {
        Node server = testbed.open(Tunnel.named(KEYED));
        Node client = testbed.open(KEYED);
        try (Tunnel tunnel = new Tunnel(server);
                Socket replay = new Socket(InetAddress.getLoopbackAddress(), Tunnel.portOf(server))) {
            receiveText(server);
            sendText(client, tunnel, CompletionLevel.DELIVERY);
            client.next().success();
            server.next().success();

            receiveText(server);
            replay.getOutputStream().write(tunnel.toServer.recorded.toByteArray());
            testbed.driveUntil("the refusal", () -> log.lines.toString().contains("turned away"));
            testbed.settle();
            assertThat(server.unread()).isEmpty();

            sendText(client, tunnel, CompletionLevel.DELIVERY);
            client.next().success();
            server.next().success();
        }
    }

    /** The bytes tried cover the greeting, and the first record's length, contents and tag. */
    @ParameterizedTest
    @CsvSource({"true,270", "false,110"})
    void anAlteredByteEndsTheConnectionWithAnError(boolean toServer, int byteCount) throws IOException {
        Node server = testbed.open(Tunnel.named(KEYED));
        Node client = testbed.open(KEYED);
        for (int at = 0; at < byteCount; at++) {
            try (Tunnel tunnel = new Tunnel(server)) {
                (toServer ? tunnel.toServer : tunnel.toClient).alteredAt = at;
                sendText(client, tunnel, CompletionLevel.DELIVERY);
                client.next().failure(Errno.EPROTO, Errno.ECONNREFUSED, Errno.ECONNRESET);
            }
        }
        assertThat(log.lines).anyMatch(line -> line.contains(toServer ? "turned away" : "altered on the way"));
        if (toServer) {
            assertThat(server.endpoint().statistics().unexpectedMessages()).isZero();
        }
    }
}
