package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.conformance.harness.Payload;
import io.jfabric.standin.Jvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A reader on shared memory whose loop stands still while its peer writes, closes and exits. */
class DepartureTest {
    private static final int LAST = 160 << 10;
    private static final int FIRST = 2 << 20;

    /** Writes enough to open the window wide, waits for a byte, and writes more than the posted receives take. */
    public static void main(String[] arguments) throws IOException {
        try (StreamSocket stream = StreamSocket.connect(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])),
                Pair.PATIENCE)) {
            stream.setTimeout(Pair.PATIENCE);
            stream.write(ByteBuffer.allocate(FIRST));
            stream.inputStream().read();
            stream.write(ByteBuffer.wrap(Payload.bytes(1, LAST)));
        }
    }

    @Test
    void allThatThePeerWroteIsReadAlthoughSendsToItFail() throws Exception {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(Pair.ANY_PORT);
                StreamLoop loop = StreamLoop.open(Map.of("FI_STREAMS_PATHS", "shm"))) {
            Process writer = Jvm.of(
                            DepartureTest.class,
                            List.of(),
                            "" + listener.socket().getLocalPort())
                    .start();
            try (StreamChannel stream = StreamChannel.accepted(listener.accept())) {
                stream.register(loop, _ -> {});
                for (ByteBuffer first = ByteBuffer.allocate(FIRST); first.hasRemaining(); loop.run(1_000_000)) {
                    stream.read(first);
                }
                assertThat(stream.write(ByteBuffer.allocate(1))).isOne();
                assertThat(writer.waitFor(Pair.PATIENCE)).isTrue();
                StreamEndpoint endpoint = loop.endpointOn(StreamPath.SHM);
                endpoint.links.get(0).sendMarker();
                ByteBuffer last = ByteBuffer.allocate(LAST + 1);
                while (stream.read(last) >= 0) {
                    loop.run(1_000_000);
                }
                assertThat(last.flip()).isEqualTo(ByteBuffer.wrap(Payload.bytes(1, LAST)));
            } finally {
                writer.destroyForcibly();
            }
        }
    }
}
