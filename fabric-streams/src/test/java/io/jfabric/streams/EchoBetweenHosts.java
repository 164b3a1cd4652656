package io.jfabric.streams;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;

/** Usage: EchoBetweenHosts serve|call HOST. The caller checks the echo of some megabytes, of which the last must go by card. */
final class EchoBetweenHosts {
    private static final int PORT = 3001;
    private static final int PIECE = 32 << 10;
    private static final int PIECES_ON_CARD = 256;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private EchoBetweenHosts() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        InetSocketAddress place = new InetSocketAddress(arguments[1], PORT);
        if (arguments[0].equals("serve")) {
            try (ServerStreamSocket server = ServerStreamSocket.listen(place);
                    StreamSocket socket = server.accept()) {
                for (ByteBuffer piece = ByteBuffer.allocate(PIECE); fill(socket, piece.clear()); ) {
                    socket.write(piece.flip());
                }
            }
        } else {
            call(place);
        }
    }

    private static void call(InetSocketAddress server) throws IOException, InterruptedException {
        long end = System.nanoTime() + PATIENCE.toNanos();
        Random random = new Random(1);
        byte[] sent = new byte[PIECE];
        ByteBuffer echo = ByteBuffer.allocate(PIECE);
        try (StreamSocket socket = connect(server, end)) {
            for (int onCard = 0; onCard < PIECES_ON_CARD; onCard += socket.path() == StreamPath.CARD ? 1 : 0) {
                random.nextBytes(sent);
                socket.write(ByteBuffer.wrap(sent));
                if (!fill(socket, echo.clear()) || !Arrays.equals(echo.array(), sent) || System.nanoTime() > end) {
                    throw new IOException(
                            "the echo is wrong or late, on " + socket.path() + ": " + socket.pathReason());
                }
            }
        }
    }

    private static StreamSocket connect(InetSocketAddress server, long end) throws IOException, InterruptedException {
        while (true) {
            try {
                return StreamSocket.connect(server, PATIENCE);
            } catch (java.net.ConnectException notYet) {
                if (System.nanoTime() > end) {
                    throw notYet;
                }
                Thread.sleep(200);
            }
        }
    }

    private static boolean fill(StreamSocket socket, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining() && socket.read(buffer) >= 0) {}
        return !buffer.hasRemaining();
    }
}
