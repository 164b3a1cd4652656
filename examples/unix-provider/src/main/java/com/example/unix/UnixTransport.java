package com.example.unix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * One endpoint's sockets. The endpoint's own thread asks the selector for events while it polls. A watcher thread takes
 * over while the endpoint sleeps.
 */
final class UnixTransport implements Transport {
    private static final int BACKLOG = 4096;

    private final ServerSocketChannel server;
    private final Selector selector;
    private final Listener listener;
    private final Path path;
    private final Address address;
    private final Consumer<SelectionKey> reporter = this::report;
    private final Thread watcher =
            Thread.ofPlatform().name("unix-watcher").daemon().unstarted(this::watch);

    /** The thread that uses the selector holds this. */
    private final ReentrantLock selecting = new ReentrantLock();

    /** Has a permit when the watcher is to wait for an event. */
    private final Semaphore sleeping = new Semaphore(0);

    private volatile boolean reported;
    private boolean acceptFails;

    private UnixTransport(ServerSocketChannel server, Listener listener) throws IOException {
        this.server = server;
        this.listener = listener;
        selector = Selector.open();
        server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        path = ((UnixDomainSocketAddress) server.getLocalAddress()).getPath();
        byte[] secret = new byte[16];
        new SecureRandom().nextBytes(secret);
        address = Address.of(UnixProvider.NAME, path.toString().getBytes(UTF_8), new byte[0], secret);
    }

    /** Listens on a new socket in the temporary directory. */
    static UnixTransport open(Listener listener) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            UnixTransport transport = new UnixTransport(server.bind(null, BACKLOG), listener);
            transport.watcher.start();
            return transport;
        } catch (IOException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public ByteChannel connect(Address peer) throws IOException {
        SocketChannel socket = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            socket.configureBlocking(false); // Linux then connects or refuses at once
            socket.connect(UnixDomainSocketAddress.of(new String(peer.identity(), UTF_8)));
            return new Connection(socket, selector, selecting);
        } catch (IOException | InvalidPathException e) {
            socket.close();
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void poll() {
        if (!selecting.tryLock()) {
            accept(); // the watcher reports the other events
            return;
        }
        try {
            selector.selectNow(reporter);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            selecting.unlock();
        }
    }

    @Override
    public void prepareToSleep() {
        if (sleeping.availablePermits() == 0) {
            sleeping.release();
        }
    }

    private void watch() {
        try {
            while (selector.isOpen()) {
                sleeping.acquire();
                awaitReport();
            }
        } catch (InterruptedException | ClosedSelectorException e) {
            // the transport has been closed
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitReport() throws IOException, InterruptedException {
        selecting.lock();
        try {
            for (reported = false; !reported; ) {
                if (selector.select(reporter) > 0 && !reported) {
                    Thread.sleep(10); // a peer cannot be accepted now
                }
            }
        } finally {
            selecting.unlock();
        }
    }

    private void report(SelectionKey key) {
        if (key.attachment() instanceof Connection connection) {
            connection.stopWatching();
            reported = true;
            listener.ready(connection);
        } else {
            accept();
        }
    }

    private synchronized void accept() {
        try {
            for (SocketChannel socket; (socket = server.accept()) != null; acceptFails = false) {
                socket.configureBlocking(false);
                reported = true;
                listener.accepted(new Connection(socket, selector, selecting));
            }
        } catch (IOException e) {
            if (!acceptFails && server.isOpen()) {
                System.getLogger("com.example.unix").log(Level.WARNING, "cannot accept a peer", e);
            }
            acceptFails = true;
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (this) {
            server.close();
        }
        selector.close();
        watcher.interrupt();
        Files.deleteIfExists(path);
    }
}
