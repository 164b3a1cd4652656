package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A writer and a reader that race through every change between the ring and TCP. */
class OrderTest {
    private static final byte[] BYTES = new byte[24 << 20];

    static {
        new Random(1).nextBytes(BYTES);
    }

    /** Pauses now and then, for about as long as the other side polls, or as it takes a peer for silent. */
    private static ByteBuffer nextPiece(ByteBuffer whole, SplittableRandom random) {
        if (random.nextInt(8) == 0) {
            for (long end = System.nanoTime() + random.nextInt(1 << random.nextInt(10, 22));
                    System.nanoTime() < end; ) {
                Thread.onSpinWait();
            }
        }
        return whole.limit(Math.min(whole.capacity(), whole.position() + 1 + random.nextInt(1 << random.nextInt(21))));
    }

    private static void pump(FabricChannel channel, ByteBuffer whole, int operation, long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        try (Selector selector = channel.provider().openSelector()) {
            if (random.nextBoolean()) {
                channel.configureBlocking(false).register(selector, operation);
            }
            while (whole.position() < whole.capacity()) {
                ByteBuffer piece = nextPiece(whole, random);
                int count = operation == SelectionKey.OP_READ ? channel.read(piece) : channel.write(piece);
                assertThat(count).isNotNegative();
                if (!channel.isBlocking()
                        && whole.position() < whole.capacity()
                        && (count == 0 || random.nextBoolean())) {
                    selector.select(_ -> {});
                }
            }
        }
    }

    static void race(Pair pair, long seed) throws Exception {
        if (seed % 4 == 0) {
            pair.client().setOption(StandardSocketOptions.SO_SNDBUF, 70_000);
        }
        FutureTask<Object> writer = new FutureTask<>(() -> {
            try (FabricChannel client = pair.client()) {
                pump(client, ByteBuffer.wrap(BYTES), SelectionKey.OP_WRITE, seed);
            }
            return null;
        });
        Thread.ofPlatform().daemon().start(writer);
        byte[] arrived = new byte[BYTES.length];
        pump(pair.server(), ByteBuffer.wrap(arrived), SelectionKey.OP_READ, ~seed);
        writer.get();
        assertThat(Arrays.mismatch(arrived, BYTES)).isEqualTo(-1);
        pair.server().configureBlocking(true);
        assertThat(pair.server().read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }

    @Property(tries = 30, seed = "7")
    void everyByteArrivesInOrder(@ForAll long seed, @ForAll boolean isEager, @ForAll boolean spins) throws Exception {
        try (Pair pair = Pair.of(Map.of("FI_STREAMS_EAGER", "" + isEager, "FI_STREAMS_SPIN", spins ? "50us" : "0"))) {
            race(pair, seed);
        }
    }

    private static long fill(SocketChannel channel) throws IOException {
        channel.configureBlocking(false);
        long total = 0;
        for (int count; (count = channel.write(ByteBuffer.allocate(1000))) > 0; ) {
            total += count;
        }
        return total;
    }

    @Test
    void aStreamThatNobodyReadsTakesNoLessThanTcp() throws IOException {
        try (Pair moved = Pair.of(Pair.EAGER).movedTo(StreamPath.SHM);
                Pair plain = Pair.of(Map.of("FI_STREAMS_PATHS", "socket"))) {
            moved.client().setOption(StandardSocketOptions.SO_SNDBUF, 200_000);
            plain.client().setOption(StandardSocketOptions.SO_SNDBUF, 200_000);
            long taken = fill(moved.client());
            assertThat(taken).isGreaterThan(fill(plain.client()));
            moved.client().close();
            assertThat(moved.server().socket().getInputStream().readAllBytes().length)
                    .isEqualTo(taken);
        }
    }

    @Test
    void noWakeUpIsLostAtTheEndOfThePolling() throws Exception {
        try (Pair pair = Pair.of(Map.of("FI_STREAMS_EAGER", "on", "FI_STREAMS_SPIN", "1us"))
                        .movedTo(StreamPath.SHM);
                Selector selector = pair.server().provider().openSelector()) {
            pair.server().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            FutureTask<Object> echo = new FutureTask<>(() -> {
                for (ByteBuffer bytes = ByteBuffer.allocate(8);
                        selector.select(_ -> {}) >= 0 && pair.server().read(bytes.clear()) >= 0; ) {
                    pair.server().write(bytes.flip());
                }
                return null;
            });
            Thread.ofPlatform().daemon().start(echo);
            ByteBuffer word = ByteBuffer.allocate(8);
            for (long i = 0; i < 20_000; i++) {
                pair.client().write(word.clear().putLong(0, i));
                assertThat(pair.client().read(word.clear().putLong(0, -1))).isEqualTo(8);
                assertThat(word.getLong(0)).isEqualTo(i);
            }
            pair.client().close();
            echo.get();
        }
    }
}
