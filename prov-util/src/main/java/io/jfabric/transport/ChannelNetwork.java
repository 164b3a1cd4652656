package io.jfabric.transport;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.net.builtin.Clock;
import io.jfabric.net.socket.Network;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.Log;
import io.jfabric.os.SocketLoop;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint's {@link Transport}, as the network of a socket device.
 *
 * <p>The domain's thread runs the greetings, so it calls the transport too. This object's monitor keeps the two threads
 * apart. The transport's events never take it, since they may come from under the transport's own locks.
 */
final class ChannelNetwork extends Clock.Real implements Network, Transport.Listener {
    /** The most channels that wait to be greeted. One more pushes the oldest out. */
    static final int MAX_BACKLOG = 4096;

    /** After a pause of this length in the endpoint's polls, the transport is asked to report by itself. */
    private static final Duration ROUND = Duration.ofMillis(10);

    private static final Log LOG = new Log("io.jfabric.transport");

    /** The socket that stands for the transport's listening. */
    final ChannelSocket listener = new ChannelSocket(this, null);

    final ReadySockets readySockets = new ReadySockets();

    private final Deque<ByteChannel> backlog = new LinkedBlockingDeque<>();
    private final Map<ByteChannel, ChannelSocket> sockets = new ConcurrentHashMap<>();

    /** The sockets whose events are for the domain's thread: those that it reads, and those with a greeting left to send. */
    private final Set<ChannelSocket> attended = ConcurrentHashMap.newKeySet();

    private final Runnable wake;
    private final Runnable serveNow;
    private final Runnable serveIfUnpolled;
    private @Nullable Transport transport;
    private boolean polled;
    private boolean closed;

    ChannelNetwork(SocketLoop loop, Runnable wake) {
        super(loop);
        this.wake = wake;
        serveNow = timer(Duration.ZERO, this::serve);
        serveIfUnpolled = timer(ROUND, this::round);
    }

    /** Takes the transport, and returns its address. */
    synchronized Address start(Transport opened) {
        transport = opened;
        return opened.address();
    }

    @Override
    public void accepted(ByteChannel channel) {
        backlog.addLast(channel);
        serveNow.run();
    }

    @Override
    public void ready(ByteChannel channel) {
        ChannelSocket socket = sockets.get(channel);
        if (socket != null) {
            readySockets.add(socket);
        }
        (socket != null && attended.contains(socket) ? serveNow : serveIfUnpolled).run();
        wake.run();
    }

    @Override
    public synchronized void poll() {
        polled = true;
        requireNonNull(transport).poll();
    }

    @Override
    public synchronized void prepareToSleep() {
        requireNonNull(transport).prepareToSleep();
    }

    private synchronized void round() {
        (polled ? serveIfUnpolled : serveNow).run();
        polled = false;
    }

    /** Runs the greetings that can go on, and sees to it that the next event is reported. */
    private void serve() {
        List<Runnable> readers = new ArrayList<>();
        synchronized (this) {
            while (backlog.size() > (closed ? 0 : MAX_BACKLOG)) {
                close(backlog.removeFirst());
            }
            if (transport == null) {
                return;
            }
            transport.poll();
            for (Iterator<ChannelSocket> each = attended.iterator(); each.hasNext(); ) {
                ChannelSocket socket = each.next();
                if (socket.flush() && socket.reader == null) {
                    each.remove();
                } else if (socket.reader != null && (socket.equals(listener) ? !backlog.isEmpty() : socket.mayRead)) {
                    readers.add(socket.reader);
                }
            }
            if (readers.isEmpty()) {
                transport.prepareToSleep();
            } else {
                serveNow.run();
            }
        }
        readers.forEach(Runnable::run); // outside the monitor, which they take under their own
    }

    @Override
    public ByteSocket open(Address peer) {
        return new ChannelSocket(this, null);
    }

    @Override
    public synchronized boolean connect(ByteSocket socket, Address peer) throws Unreachable {
        try {
            ByteChannel channel = requireNonNull(transport).connect(peer);
            ((ChannelSocket) socket).channel = channel;
            sockets.put(channel, (ChannelSocket) socket);
            return true;
        } catch (IOException | RuntimeException e) {
            throw new Unreachable("(" + e + ")", false);
        }
    }

    @Override
    public byte[] ends(ByteSocket socket) {
        return new byte[0];
    }

    /** A transport cannot tell a peer that has gone from one that it cannot reach, so every loss is reported. */
    @Override
    public Reach reachOf(ByteSocket socket, byte[] callersEnds) {
        return Reach.INDIRECT;
    }

    /** Takes the newest caller, so that many silent ones do not keep it waiting. */
    @Nullable
    ChannelSocket accept() {
        ByteChannel channel = backlog.pollLast();
        if (channel == null) {
            return null;
        }
        ChannelSocket socket = new ChannelSocket(this, channel);
        sockets.put(channel, socket);
        return socket;
    }

    @Override
    public SocketSet newSet() {
        return readySockets;
    }

    @Override
    public synchronized void watch(ByteSocket socket, Runnable reader) {
        ((ChannelSocket) socket).reader = reader;
        attend((ChannelSocket) socket);
    }

    void attend(ChannelSocket socket) {
        attended.add(socket);
        serveNow.run();
    }

    @Override
    public synchronized void forget(ByteSocket socket) {
        ((ChannelSocket) socket).reader = null;
    }

    void close(ByteChannel channel) {
        sockets.remove(channel);
        try {
            channel.close();
        } catch (IOException | RuntimeException e) {
            LOG.log(Level.DEBUG, "cannot close a channel", e);
        }
    }

    @Override
    public void close() {
        Transport closing;
        synchronized (this) {
            closing = transport;
            transport = null;
            closed = true;
            serve();
        }
        try {
            if (closing != null) {
                closing.close(); // outside the monitor, since it may wait
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot close a transport", e);
        }
    }
}
