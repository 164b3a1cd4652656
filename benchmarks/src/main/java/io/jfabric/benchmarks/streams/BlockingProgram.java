package io.jfabric.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.ServerStreamSocket;
import io.jfabric.streams.StreamPath;
import io.jfabric.streams.StreamSocket;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Echoes and streams on blocking streams. */
final class BlockingProgram implements Program {
    private final Work work;
    private final ByteBuffer buffer;
    private @Nullable StreamSocket client;

    BlockingProgram(Work work) {
        this.work = work;
        buffer = ByteBuffer.allocateDirect(work.size);
    }

    @Override
    public int serve() throws IOException {
        ServerStreamSocket listener =
                ServerStreamSocket.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        Thread.ofPlatform().daemon().start(() -> {
            try (listener;
                    StreamSocket stream = listener.accept()) {
                while (true) {
                    for (int i = 0; i < (work == Work.STREAM ? Work.BURST : 1); i++) {
                        read(stream, work.size);
                    }
                    stream.write(buffer.clear().limit(work == Work.STREAM ? 1 : work.size));
                }
            } catch (IOException clientHasGone) {
                // and this process is about to
            }
        });
        return listener.localAddress().getPort();
    }

    private void read(StreamSocket stream, int count) throws IOException {
        for (buffer.clear().limit(count); buffer.hasRemaining(); ) {
            if (stream.read(buffer) < 0) {
                throw new EOFException();
            }
        }
    }

    @Override
    public void connect(InetSocketAddress server) throws IOException {
        client = StreamSocket.connect(server, Duration.ofMinutes(1));
        if (client.path() != StreamPath.SHM) {
            throw new IOException(client.pathReason());
        }
    }

    @Override
    public void run(int count) throws IOException {
        StreamSocket stream = requireNonNull(client);
        for (int left = count; left > 0; left--) {
            for (int i = 0; i < (work == Work.STREAM ? Work.BURST : 1); i++) {
                stream.write(buffer.clear());
            }
            read(stream, work == Work.STREAM ? 1 : work.size);
        }
    }
}
