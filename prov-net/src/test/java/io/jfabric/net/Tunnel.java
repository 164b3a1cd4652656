package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.ServiceName;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.net.builtin.Identity;
import io.jfabric.standin.Loopback;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** A forwarded port, which records what passes, and which can alter it or hold it up. */
final class Tunnel implements AutoCloseable {
    /** The bytes that go one way. */
    static final class Direction {
        final ByteArrayOutputStream recorded = new ByteArrayOutputStream();
        volatile long alteredAt = -1;
        volatile boolean held;
    }

    final Direction toServer = new Direction();
    final Direction toClient = new Direction();

    private final ServerSocket door = new ServerSocket();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final int serversPort;

    /** Leads one connection to a server, and refuses all later ones. */
    Tunnel(Partner server) throws IOException {
        serversPort = portOf(server);
        door.setReceiveBufferSize(4096);
        door.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        start(() -> {
            try (door) {
                sockets.add(door.accept());
            }
            sockets.add(new Socket(InetAddress.getLoopbackAddress(), serversPort));
            start(() -> forward(sockets.get(1), sockets.get(0), toClient));
            return forward(sockets.get(0), sockets.get(1), toServer);
        });
    }

    static int portOf(Partner partner) {
        return Identity.fromBytes(partner.address().identity()).queuePair();
    }

    /** Returns hints for a server under a name. */
    static Hints named(Hints hints) {
        return hints.source(new ServiceName("127.0.0.1", String.valueOf(Loopback.freePort())));
    }

    ServiceName entrance() {
        return new ServiceName("127.0.0.1", String.valueOf(door.getLocalPort()));
    }

    private static void start(Callable<?> task) {
        Thread.ofPlatform().daemon().start(new FutureTask<>(task));
    }

    private static boolean forward(Socket from, Socket to, Direction direction)
            throws IOException, InterruptedException {
        to.setTcpNoDelay(true);
        try (to) {
            byte[] bytes = new byte[8192];
            for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                long at = direction.alteredAt - direction.recorded.size();
                direction.recorded.write(bytes, 0, count);
                if (at >= 0 && at < count) {
                    bytes[(int) at] ^= 1;
                }
                while (direction.held) {
                    Thread.sleep(1);
                }
                to.getOutputStream().write(bytes, 0, count);
            }
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        toServer.held = false;
        toClient.held = false;
        door.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
