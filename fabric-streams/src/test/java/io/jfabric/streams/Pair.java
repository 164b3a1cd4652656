package io.jfabric.streams;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A listener, and loops for its two sides that may take one path only. */
final class Pair implements AutoCloseable {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Map<String, SharedLoop> LOOPS = new HashMap<>();

    final ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT, 1000);
    final SharedLoop clients;
    final SharedLoop servers;
    private final List<StreamSocket> opened = new CopyOnWriteArrayList<>();

    record Ends(StreamSocket client, StreamSocket server) {}

    Pair(StreamPath path) throws IOException {
        this(path.name(), path.name());
    }

    Pair(String clientPaths, String serverPaths) throws IOException {
        clients = loop("client", clientPaths);
        servers = loop("server", serverPaths);
    }

    private static synchronized SharedLoop loop(String side, String paths) throws IOException {
        if (!LOOPS.containsKey(side + paths)) {
            LOOPS.put(side + paths, new SharedLoop(StreamSettings.of(Map.of("FI_STREAMS_PATHS", paths))));
        }
        return LOOPS.get(side + paths);
    }

    static <T> Future<T> background(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofVirtual().start(task);
        return task;
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    StreamSocket accept() throws IOException {
        return own(new StreamSocket(servers, listener.accept(), true));
    }

    StreamSocket connect() throws IOException {
        return own(StreamSocket.connect(clients, address(), PATIENCE));
    }

    private StreamSocket own(StreamSocket stream) {
        stream.setTimeout(PATIENCE);
        opened.add(stream);
        return stream;
    }

    Ends open() throws Exception {
        Future<StreamSocket> server = background(this::accept);
        return new Ends(connect(), server.get());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (StreamSocket stream : opened) {
            stream.close();
        }
    }
}
