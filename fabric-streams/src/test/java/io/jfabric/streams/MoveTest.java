package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a stream moves, and when it does not. The agent's tests compare what it does with the JDK's sockets. */
class MoveTest {
    @BeforeEach
    void theRingsOfClosedStreamsGo() throws Exception {
        Pair.await(() -> Pair.rings() == 0);
    }

    @Test
    void aBusyStreamMovesAndAnIdleOneComesBackEvenUnderABlockedRead() throws Exception {
        try (Pair pair = Pair.of(Map.of())) {
            Pair.pass(pair.client(), pair.server(), 100);
            assertThat(pair.client().path()).isEqualTo(StreamPath.SOCKET);
            long descriptors = Pair.descriptors();
            pair.movedTo(StreamPath.SHM);
            assertThat(Pair.descriptors()).isLessThanOrEqualTo(descriptors);
            long before = Loopback.bytesWritten();
            for (int i = 0; i < 100; i++) {
                Pair.pass(pair.client(), pair.server(), 100_000);
            }
            assertThat(Loopback.bytesWritten() - before).isLessThan(100_000);

            FutureTask<Integer> read = new FutureTask<>(
                    () -> pair.server().socket().getInputStream().read());
            Thread.ofPlatform().start(read);
            Pair.await(() -> Pair.rings() == 0);
            assertThat(pair.client().pathReason()).contains("idle");
            assertThat(pair.client().getOption(StandardSocketOptions.TCP_NODELAY))
                    .isFalse();
            pair.client().write(ByteBuffer.wrap(new byte[] {42}));
            assertThat(read.get()).isEqualTo(42);
            pair.movedTo(StreamPath.SHM);
            Pair.pass(pair.server(), pair.client(), 300_000);
        }
    }

    @Test
    void anIdleStreamKeepsWhatHasNotBeenRead() throws Exception {
        try (Pair pair = Pair.of(Map.of()).movedTo(StreamPath.SHM)) {
            pair.client().write(ByteBuffer.allocate(200_000));
            Thread.sleep(6500); // after which an idle stream would give its rings back
            pair.client().write(ByteBuffer.wrap(new byte[] {1}));
            assertThat(pair.server().socket().getInputStream().readNBytes(200_001))
                    .hasSize(200_001)
                    .endsWith(0, 1);
            Pair.await(() ->
                    pair.client().path() == StreamPath.SOCKET && pair.server().path() == StreamPath.SOCKET);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "FI_STREAMS_PATHS, Socket, FI_STREAMS_PATHS",
        "FI_STREAMS_PATHS, card, FI_STREAMS_KEY",
        "FI_STREAMS_MEMORY, 1m, FI_STREAMS_MEMORY",
        "FI_PROVIDER, ^shm, shm"
    })
    void aSettingKeepsItOnTcpAndIsNamed(String name, String value, String named) throws IOException {
        try (Pair pair = Pair.of(
                FabricSelectorProvider.create(Map.of(name, value)), FabricSelectorProvider.create(Pair.EAGER))) {
            pair.talkUntil(() -> pair.client().pathReason().contains(named));
            Pair.pass(pair.server(), pair.client(), 50_000);
            assertThat(List.of(pair.client().path(), pair.server().path())).containsOnly(StreamPath.SOCKET);
        }
    }

    @Test
    void aWrongSettingIsRefused() {
        assertThatThrownBy(() -> FabricSelectorProvider.create(Map.of("FI_STREAMS_PATHS", "pigeon")))
                .hasMessageContaining("pigeon");
        assertThatThrownBy(() -> FabricSelectorProvider.create(Map.of("FI_STREAMS_PAHTS", "shm")))
                .hasMessageContaining("PAHTS");
    }

    @Test
    void aProxySeesEveryByte() throws IOException {
        FabricSelectorProvider ours = FabricSelectorProvider.create(Pair.EAGER);
        try (ServerSocketChannel proxy = ServerSocketChannel.open().bind(Pair.ANY);
                ServerSocketChannel listener = ours.openServerSocketChannel().bind(Pair.ANY);
                FabricChannel client = ours.openSocketChannel();
                SocketChannel back = SocketChannel.open(listener.getLocalAddress());
                SocketChannel server = listener.accept()) {
            client.connect(proxy.getLocalAddress());
            try (SocketChannel front = proxy.accept()) {
                for (int i = 0; i < 300; i++) {
                    Pair.pass(client, front, 20_000);
                    Pair.pass(back, server, 20_000);
                }
                assertThat(client.pathReason()).contains("proxy");
            }
        }
    }

    @Test
    void aStreamThatTheProgramHasLostGivesItsRingsBack() throws Exception {
        Pair lost = Pair.of(Pair.EAGER).movedTo(StreamPath.SHM);
        try (SocketChannel _ = lost.client().jdk;
                SocketChannel _ = lost.server().jdk) {
            lost = null;
            Pair.await(() -> {
                System.gc();
                return Pair.rings() == 0;
            });
        }
    }

    @Test
    void urgentDataLeavesTheOrderIntact() throws IOException {
        try (Pair pair = Pair.of(Pair.EAGER).movedTo(StreamPath.SHM)) {
            pair.client().write(ByteBuffer.wrap(new byte[] {1, 2}));
            pair.client().socket().sendUrgentData(9);
            pair.client().write(ByteBuffer.wrap(new byte[] {3, 4}));
            pair.client().close();
            assertThat(pair.server().socket().getInputStream().readAllBytes()).containsExactly(1, 2, 3, 4);
        }
    }
}
