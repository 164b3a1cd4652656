package io.jfabric.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.ServerStreamSocket;
import io.jfabric.streams.StreamSocket;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** Echoes and streams on the streams of a {@link Socket} or a {@link StreamSocket}, from and to arrays. */
final class BlockingProgram implements Program {
    private record Connection(InputStream in, OutputStream out) {}

    private final boolean isOurs;
    private final Work work;
    private final byte[] bytes;
    private InetSocketAddress server = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private @Nullable Connection client;
    private Callable<?> sendFile = () -> 0;

    BlockingProgram(Contestant contestant, Work work) {
        isOurs = contestant == Contestant.STREAM_SOCKET;
        this.work = work;
        bytes = new byte[work.size];
    }

    private static Connection of(Socket socket) throws IOException {
        socket.setTcpNoDelay(true);
        return new Connection(socket.getInputStream(), socket.getOutputStream());
    }

    private static Connection of(StreamSocket socket) {
        return new Connection(socket.inputStream(), socket.outputStream());
    }

    @Override
    public int serve() throws IOException {
        if (isOurs) {
            ServerStreamSocket listener = ServerStreamSocket.listen(server);
            serve(() -> of(listener.accept()));
            return listener.localAddress().getPort();
        }
        ServerSocket listener = new ServerSocket(0, 0, server.getAddress());
        serve(() -> of(listener.accept()));
        return listener.getLocalPort();
    }

    private void serve(Callable<Connection> accept) {
        Thread.ofPlatform().daemon().start(new FutureTask<>(() -> {
            while (true) {
                Connection next = accept.call();
                for (int i = 1; next.in.readNBytes(bytes, 0, work.size) > 0; i++) {
                    if (i % work.burst() == 0) {
                        next.out.write(bytes, 0, work.answerSize());
                    }
                }
                next.in.close();
            }
        }));
    }

    @Override
    public void connect(InetSocketAddress address) throws IOException {
        server = address;
        if (work == Work.FILE) {
            FileChannel file = FileChannel.open(
                    Files.write(Files.createTempFile("streams", ""), new byte[Work.BURST * work.size]),
                    StandardOpenOption.DELETE_ON_CLOSE);
            SocketChannel channel = SocketChannel.open(address);
            client = of(channel.socket());
            sendFile = () -> file.transferTo(0, Long.MAX_VALUE, channel);
        } else {
            client = isOurs
                    ? of(StreamSocket.connect(address, Duration.ZERO))
                    : of(new Socket(address.getAddress(), address.getPort()));
        }
    }

    @Override
    public void run(int count) throws Exception {
        for (int left = count; left > 0; left--) {
            Connection own = requireNonNull(client);
            for (int i = 0; i < work.burst() && work != Work.FILE; i++) {
                own.out.write(bytes);
            }
            sendFile.call();
            if (own.in.readNBytes(bytes, 0, work.answerSize()) == 0) {
                throw new EOFException();
            }
            if (work == Work.CONNECT) {
                own.in.close();
                connect(server);
            }
        }
    }
}
