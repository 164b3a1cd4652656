package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.conformance.harness.Payload;
import io.jfabric.standin.Jvm;
import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A socket's behaviour, on each path. */
@ParameterizedClass
@MethodSource("paths")
class StreamTest {
    private static final int MIB = 1 << 20;

    private final StreamPath path;

    @AutoClose
    private final Pair pair;

    static Stream<StreamPath> paths() {
        return Stream.of(System.getProperty("jfabric.test.paths", "SHM,SOCKET").split(","))
                .map(StreamPath::valueOf);
    }

    StreamTest(StreamPath path) throws IOException {
        this.path = path;
        pair = new Pair(path);
    }

    private static void assertBytes(byte[] actual, long seed, int size) {
        assertThat(Arrays.mismatch(actual, Payload.bytes(seed, size))).isEqualTo(-1);
    }

    @Test
    void anyCutsOfTheBytesArriveInOrderBothWaysAtOnce() throws Exception {
        Pair.Ends ends = pair.open();
        int size = 12 * MIB + 1;
        long before = Loopback.bytesWritten();
        Future<?> echo = Pair.background(() -> {
            ends.server().inputStream().transferTo(ends.server().outputStream());
            ends.server().close();
            return null;
        });
        Future<?> writing = Pair.background(() -> {
            ByteBuffer all = ByteBuffer.wrap(Payload.bytes(1, size));
            for (Random random = new Random(1); all.hasRemaining(); ) {
                ByteBuffer[] parts = new ByteBuffer[1 + random.nextInt(5)];
                for (int i = 0; i < parts.length; i++) {
                    int length = Math.min(all.remaining(), random.nextInt(1 << random.nextInt(18)));
                    parts[i] = all.slice(all.position(), length);
                    all.position(all.position() + length);
                }
                ends.client().write(parts);
            }
            ends.client().shutdownOutput();
            return null;
        });
        ByteBuffer back = ByteBuffer.allocateDirect(size + 1);
        for (Random random = new Random(2);
                ends.client().read(back.limit(Math.min(size + 1, back.position() + 1 + random.nextInt(30_000))))
                        >= 0; ) {}
        byte[] bytes = new byte[back.flip().remaining()];
        back.get(bytes);
        assertBytes(bytes, 1, size);
        echo.get();
        writing.get();
        assertThat(List.of(ends.client().path(), ends.server().path())).containsOnly(path);
        assertThat(Loopback.bytesWritten() - before > size).isEqualTo(path == StreamPath.SOCKET);
    }

    @Test
    void aServerMayWriteAndCloseBeforeTheGreetingHasEnded() throws Exception {
        Future<?> server = Pair.background(() -> {
            try (StreamSocket stream = pair.accept()) {
                return stream.write(ByteBuffer.wrap(Payload.bytes(2, 50_000)));
            }
        });
        assertBytes(pair.connect().inputStream().readAllBytes(), 2, 50_000);
        server.get();
    }

    @Test
    void anUnreadStreamHoldsBoundedBytesAndStallsNoOther() throws Exception {
        Pair.Ends stalled = pair.open();
        Pair.Ends busy = pair.open();
        ByteBuffer flood = ByteBuffer.wrap(Payload.bytes(3, 64 * MIB));
        stalled.client().setTimeout(Duration.ofMillis(300));
        assertThatThrownBy(() -> stalled.client().write(flood)).isInstanceOf(SocketTimeoutException.class);
        assertThat(flood.position())
                .isLessThanOrEqualTo(path == StreamPath.SOCKET ? 32 * MIB : ReceiveWindow.FIRST_SIZE);
        Future<?> writing = Pair.background(() -> busy.client().write(ByteBuffer.wrap(Payload.bytes(4, 5 * MIB))));
        assertBytes(busy.server().inputStream().readNBytes(5 * MIB), 4, 5 * MIB);
        writing.get();
        stalled.client().close();
        assertBytes(stalled.server().inputStream().readAllBytes(), 3, flood.position());
    }

    @Test
    void manyStreamsOnVirtualThreadsKeepTheirOwnBytes() throws Exception {
        List<Future<?>> work = new ArrayList<>();
        for (int seed = 0; seed < 100; seed++) {
            Pair.Ends ends = pair.open();
            int own = seed;
            work.add(Pair.background(() -> {
                try (StreamSocket stream = ends.client()) {
                    return stream.write(ByteBuffer.wrap(Payload.bytes(own, 200_000)));
                }
            }));
            work.add(Pair.background(() -> {
                assertBytes(ends.server().inputStream().readAllBytes(), own, 200_000);
                return null;
            }));
        }
        for (Future<?> done : work) {
            done.get();
        }
    }

    @Test
    void aReadThatTimesOutLeavesTheStreamUsable() throws Exception {
        Pair.Ends ends = pair.open();
        ends.client().setTimeout(Duration.ofMillis(50));
        assertThatThrownBy(ends.client().inputStream()::read).isInstanceOf(SocketTimeoutException.class);
        ends.client().setTimeout(Pair.PATIENCE);
        ends.server().outputStream().write(7);
        assertThat(ends.client().inputStream().read()).isEqualTo(7);
    }

    @Test
    void closingOrAnInterruptEndsAWait() throws Exception {
        Pair.Ends ends = pair.open();
        Future<?> reading = Pair.background(ends.client().inputStream()::read);
        Thread.sleep(200);
        ends.client().close();
        assertThatThrownBy(reading::get).hasCauseInstanceOf(ClosedChannelException.class);
        StreamSocket other = pair.open().client();
        Thread.currentThread().interrupt();
        assertThatThrownBy(other.inputStream()::read).isInstanceOf(ClosedByInterruptException.class);
        assertThat(List.of(Thread.interrupted(), !other.isOpen())).containsOnly(true);
    }

    @Test
    void writingToAPeerThatHasClosedFails() throws Exception {
        Pair.Ends ends = pair.open();
        ends.server().close();
        assertThatThrownBy(() -> ends.client().write(ByteBuffer.allocate(64 * MIB)))
                .isInstanceOf(IOException.class)
                .isNotInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void aLingerOfZeroIsAReset() throws Exception {
        Pair.Ends ends = pair.open();
        ends.client().setOption(StandardSocketOptions.SO_LINGER, 0);
        ends.client().close();
        assertThatThrownBy(ends.server().inputStream()::read)
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("reset");
    }

    /** Writes, and then either closes and exits at once, or waits to be killed. */
    static final class Writer {
        public static void main(String[] arguments) throws IOException {
            StreamSocket stream = StreamSocket.connect(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])),
                    Pair.PATIENCE);
            stream.write(ByteBuffer.wrap(Payload.bytes(5, 3 * MIB)));
            if (arguments[1].equals("closes")) {
                stream.close();
                Runtime.getRuntime().halt(0);
            }
            System.in.read();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"closes", "dies"})
    void theEndOfAStreamDiffersFromTheDeathOfItsProcess(String end) throws Exception {
        Process writer = Jvm.of(
                        Writer.class,
                        List.of("-Djfabric.streams.paths=" + path),
                        "" + pair.address().getPort(),
                        end)
                .start();
        try {
            StreamSocket stream = pair.accept();
            assertBytes(stream.inputStream().readNBytes(3 * MIB), 5, 3 * MIB);
            assertThat(stream.path()).isEqualTo(path);
            if (end.equals("dies")) {
                writer.destroyForcibly();
            }
            if (end.equals("dies") && path != StreamPath.SOCKET) {
                assertThatThrownBy(stream.inputStream()::read)
                        .isInstanceOf(SocketException.class)
                        .hasMessageContaining("died");
            } else {
                assertThat(stream.inputStream().read()).isEqualTo(-1);
            }
        } finally {
            writer.destroyForcibly();
        }
    }

    @Test
    void aLargeHeapBufferArrivesWhole() throws Exception {
        Pair.Ends ends = pair.open();

        ByteBuffer[] parts = {ByteBuffer.allocate(0), ByteBuffer.wrap(Payload.bytes(6, 32 * MIB))};
        Future<Long> written = Pair.background(() -> ends.client().write(parts));
        byte[] bytes = new byte[32 * MIB];
        ends.server().inputStream().readNBytes(bytes, 0, bytes.length);
        assertThat(written.get()).isEqualTo(32 * MIB);
        assertBytes(bytes, 6, 32 * MIB);
    }
}
