package io.jfabric.streams;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Address;
import io.jfabric.CompletionLevel;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which path is chosen, and peers that are not what they should be. */
class GreetingTest {
    @AutoClose
    private final Pair pair = new Pair(StreamPath.SHM);

    GreetingTest() throws IOException {}

    private Socket plainClient() throws IOException {
        return new Socket(pair.address().getAddress(), pair.address().getPort());
    }

    private void assertStillServes() throws Exception {
        Pair.Ends ends = pair.open();
        ends.client().outputStream().write(1);
        assertThat(ends.server().inputStream().read()).isOne();
        assertThat(ends.server().path()).isEqualTo(StreamPath.SHM);
    }

    @ParameterizedTest
    @CsvSource({
        "'Card, SHM',socket,leaves it out at the server",
        "socket,shm,allows no other at the client",
        "card,card,no card at the client"
    })
    void bothSidesSayWhyTheBytesStayOnTheSocket(String client, String server, String reason) throws Exception {
        try (Pair other = new Pair(client, server)) {
            Pair.Ends ends = other.open();
            ends.client().outputStream().write(1);
            assertThat(ends.server().inputStream().read()).isOne();
            assertThat(List.of(ends.client(), ends.server()))
                    .allMatch(end ->
                            end.path() == StreamPath.SOCKET && end.pathReason().contains(reason));
        }
    }

    @Test
    void sharedMemoryThatOnlyLooksReachableEndsOnTheSocket(@TempDir Path elsewhere) throws Exception {
        SharedLoop apart = new SharedLoop(
                StreamSettings.of(Map.of("FI_SHM_DIR", elsewhere.toString(), "fi_streams_paths", "shm")));
        Future<StreamSocket> server = Pair.background(pair::accept);
        try (StreamSocket client = StreamSocket.connect(apart, pair.address(), Pair.PATIENCE)) {
            client.outputStream().write(1);
            assertThat(server.get().inputStream().read()).isOne();
            assertThat(client.pathReason()).startsWith("no shm: ");
        }
    }

    @Test
    void aWrongSettingIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StreamLoop.open(Map.of("FI_STREAMS_PATHS", "rdma")))
                .withMessageContaining("'rdma'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> StreamLoop.open(Map.of("FI_STREAMS_PATH", "shm")))
                .withMessageContaining("FI_STREAMS_PATH");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "G", "GET /health HTTP/1.1\r\n\r\n", "\u0089jfab", "\u0089jfab?\r!"})
    void anOrdinaryClientsBytesAllArrive(String text) throws Exception {
        try (Socket client = plainClient()) {
            StreamSocket server = pair.accept();
            client.getOutputStream().write(text.getBytes(StandardCharsets.ISO_8859_1));
            client.shutdownOutput();
            assertThat(server.inputStream().readAllBytes()).isEqualTo(text.getBytes(StandardCharsets.ISO_8859_1));
            server.outputStream().write(9);
            assertThat(client.getInputStream().read()).isEqualTo(9);
        }
    }

    @Test
    void aServerMaySpeakFirstToAnOrdinaryClient() throws Exception {
        try (Socket client = plainClient()) {
            pair.accept().outputStream().write(9);
            assertThat(client.getInputStream().read()).isEqualTo(9);
        }
    }

    @Test
    void aClientSaysWhatItHasFoundInsteadOfAFabricServer() throws Exception {
        Future<?> echo = Pair.background(() -> {
            try (Socket plain = pair.listener.accept().socket()) {
                return plain.getInputStream().transferTo(plain.getOutputStream());
            }
        });
        assertThatThrownBy(pair::connect).isInstanceOf(ConnectException.class).hasMessageContaining("no fabric server");
        echo.cancel(true);
        assertThatThrownBy(() -> StreamSocket.connect(pair.address(), Duration.ofMillis(200)))
                .isInstanceOf(SocketTimeoutException.class);
        InetSocketAddress address = pair.address();
        pair.listener.close();
        assertThatThrownBy(() -> StreamSocket.connect(address, Pair.PATIENCE))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("refused");
    }

    @Test
    void anEndlessOrAMalformedGreetingCostsOnlyItsConnection() throws Exception {
        byte[] offer = new Frame(Frame.Kind.OFFER, "SHM", 1, 1, "no address", "")
                .encode(true)
                .array();
        byte[] unproven = Frame.of(Frame.Kind.USE_FABRIC, "").encode(true).array();
        byte[] tooLong = ByteBuffer.allocate(10)
                .put(Frame.magic(true))
                .putShort((short) -1)
                .array();
        byte[] garbled = ByteBuffer.allocate(12)
                .put(Frame.magic(true))
                .putShort((short) 2)
                .array();
        for (List<byte[]> frames :
                List.of(Collections.nCopies(20, offer), List.of(unproven), List.of(tooLong), List.of(garbled))) {
            try (Socket client = plainClient()) {
                for (byte[] frame : frames) {
                    client.getOutputStream().write(frame);
                }
                assertThatThrownBy(pair.accept().inputStream()::read).isInstanceOf(ProtocolException.class);
            }
        }
        assertStillServes();
    }

    @Tag("slow")
    @Test
    void aGreetingThatStopsIsGivenUp() throws Exception {
        try (Socket client = plainClient()) {
            client.getOutputStream().write(Frame.magic(true).array());
            StreamSocket server = pair.accept();
            assertStillServes();
            assertThatThrownBy(server.inputStream()::read).hasMessageContaining("has not finished its greeting");
        }
    }

    /** A client with an endpoint of its own, which knows another stream's id and leaves gaps or does not keep to its window. */
    @ParameterizedTest
    @CsvSource({"0, more than its window", "1, have been lost"})
    void oneClientCannotDisturbAnothersStream(int gap, String complaint) throws Exception {
        Pair.Ends honest = pair.open();
        try (Testbed testbed = new Testbed();
                SocketChannel socket = SocketChannel.open(pair.address())) {
            Node rogue = testbed.open(Hints.rdm().provider("shm"));
            StreamSocket own = pair.accept();
            FrameSocket frames = new FrameSocket(socket, true);
            StreamEndpoint server = endpointOfServer();
            Frame ofServer = Frame.of(Frame.Kind.OFFER, requireNonNull(firstPipe(server)));
            frames.send(new Frame(Frame.Kind.OFFER, "SHM", 1, 1, rogue.address().toText(), ofServer.host()));
            Frame accepted = frames.receive();
            Peer peer = rogue.peer(Address.parse(accepted.text()));
            Chunk message = new Chunk(4096);
            for (Frame target : List.of(ofServer, accepted)) {
                for (int i = 0; i < 40; i++) {
                    message.setHeader(target.id(), target.slot(), 0, gap + i * (4096L - Chunk.HEADER));
                    rogue.post(e -> e.tryInject(peer, message.memory, 0, 4096));
                }
            }
            rogue.post(e -> e.trySend(new Transfer().peer(peer).level(CompletionLevel.DELIVERY)));
            rogue.next().success();
            rogue.post(e -> e.trySend(peer, Memory.wrap(new byte[1 << 20]), 0, 1 << 20, 0)); // which it never streams
            rogue.setPaused(true);
            frames.send(Frame.of(Frame.Kind.USE_FABRIC, ""));
            assertThatThrownBy(own.inputStream()::readAllBytes).hasMessageContaining(complaint);
            honest.client().outputStream().write(1);
            honest.client().close();
            assertThat(honest.server().inputStream().readAllBytes()).containsExactly(1);
        }
    }

    private StreamEndpoint endpointOfServer() {
        pair.servers.lock.lock();
        try {
            return pair.servers.loop.endpointOn(StreamPath.SHM);
        } finally {
            pair.servers.lock.unlock();
        }
    }

    private static FabricPipe firstPipe(StreamEndpoint endpoint) {
        return IntStream.range(0, 1000)
                .mapToObj(endpoint.pipes::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
    }
}
