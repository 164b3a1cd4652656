package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;

/** The two ends of a connection in this process. */
record Pair(FabricChannel client, FabricChannel server) implements AutoCloseable {
    static final InetSocketAddress ANY = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    static final Map<String, String> EAGER = Map.of("FI_STREAMS_EAGER", "on");

    static Pair of(Map<String, String> settings) throws IOException {
        return of(FabricSelectorProvider.create(settings), FabricSelectorProvider.create(settings));
    }

    static Pair of(FabricSelectorProvider ofClient, FabricSelectorProvider ofServer) throws IOException {
        try (ServerSocketChannel listener = ofServer.openServerSocketChannel().bind(ANY)) {
            FabricChannel client = ofClient.openSocketChannel();
            client.connect(listener.getLocalAddress());
            return new Pair(client, (FabricChannel) listener.accept());
        }
    }

    static void pass(SocketChannel from, SocketChannel to, int count) throws IOException {
        byte[] bytes = new byte[count];
        ThreadLocalRandom.current().nextBytes(bytes);
        from.write(ByteBuffer.wrap(bytes));
        assertThat(Arrays.mismatch(to.socket().getInputStream().readNBytes(count), bytes))
                .isEqualTo(-1);
    }

    /** Keeps both directions busy until something is true. The test's time limit catches the rest. */
    Pair talkUntil(BooleanSupplier condition) throws IOException {
        while (!condition.getAsBoolean()) {
            pass(client, server, 40_000);
            pass(server, client, 40_000);
        }
        return this;
    }

    Pair movedTo(StreamPath path) throws IOException {
        return talkUntil(() -> client.path() == path && server.path() == path);
    }

    static long rings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("jfabric-stream"))
                .count();
    }

    static long descriptors() {
        return new File("/proc/self/fd").list().length;
    }

    static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) {
            Thread.sleep(5);
        }
    }

    @Override
    public void close() throws IOException {
        try (server) {
            client.close();
        }
    }
}
