package io.jfabric.shm.socket;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.core.Failures;
import io.jfabric.core.Meter;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Descriptor;
import io.jfabric.os.EventFd;
import io.jfabric.os.Heap;
import io.jfabric.os.Linux;
import io.jfabric.os.Log;
import io.jfabric.os.Membarrier;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.UnixSocket;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.region.RegionTable;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sockets of one endpoint. Its monitor is shared by the socket loop's thread and the endpoint's, which takes it
 * only as a link begins or ends.
 */
public final class Port implements AutoCloseable {
    /** Something for the endpoint to act on. */
    public sealed interface Event {}

    /** A sender has greeted. */
    public record Arrived(Incoming connection) implements Event {}

    /** A socket has ended. What the peer had published is still in the link. */
    public record Ended(ShmConnection connection) implements Event {}

    /** The most links that wait for the endpoint. Further senders wait in the kernel's backlog. */
    private static final int MAX_UNADMITTED = 1024;

    private static final Duration RETRY = Duration.ofMillis(100);
    private static final Log LOG = new Log("io.jfabric.shm");

    final Consumer<Address> addressCheck;
    private final Address address;
    final SocketLoop socketLoop;
    final RegionTable regions;
    final TransportHost host;
    final Meter mappedAccesses;

    /** What the endpoint's waiters sleep on, and its peers signal. */
    final EventFd event;

    /** The connections whose greetings have not come. */
    final Set<ShmConnection> ungreeted = new LinkedHashSet<>();

    /** The links that have come in, and that the endpoint does not read yet. */
    final Set<ShmConnection> unadmitted = new HashSet<>();

    final Descriptor doorbellFile;
    final Set<ShmConnection> connections = new LinkedHashSet<>();

    private final ShmSettings settings;
    private final int userId = Linux.userId();
    private final Listener listener;
    private final Window doorbell;
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();
    private volatile boolean hasEvents;
    private @Nullable String lastWarning;
    private int accepted;
    private boolean paused;
    private boolean closed;

    /** Takes an address. Peers can map the regions that messages come from, and those that the host shares. */
    public Port(
            SocketLoop socketLoop,
            Address address,
            Consumer<Address> addressCheck,
            ShmSettings settings,
            RegionTable regions,
            TransportHost host) {
        this.socketLoop = socketLoop;
        this.address = address;
        this.addressCheck = addressCheck;
        this.settings = settings;
        this.regions = regions;
        this.host = host;
        mappedAccesses = host.meter("shm.mapped-access");
        event = new EventFd();
        Listener listening = null;
        Descriptor file = null;
        try {
            listening = new Listener(address, settings.directory());
            file = SharedMemory.create("jfabric-doorbell", Doorbell.SIZE);
            doorbell = new Window(file, Doorbell.SIZE);
        } catch (OsException | FabricException e) {
            event.close();
            if (listening != null) {
                listening.close();
            }
            if (file != null) {
                file.close();
            }
            throw e;
        }
        listener = listening;
        doorbellFile = file;
        listen();
        socketLoop.after(Duration.ZERO, () -> {
            boolean _ = Membarrier.enrol(); // here, as it takes milliseconds
        });
    }

    /** Returns the endpoint's doorbell. */
    public Doorbell doorbell() {
        return new Doorbell(doorbell.address());
    }

    /** Returns the number of the descriptor through which peers wake the endpoint's waiters. */
    public int wakeDescriptor() {
        return event.descriptor().number();
    }

    /** Tells whether {@link #pollEvent} may have something. */
    public boolean hasEvents() {
        return hasEvents;
    }

    /** Returns the oldest event, or {@code null}. */
    public @Nullable Event pollEvent() {
        Heap.checkRoom(); // an event cannot be put back
        hasEvents = false; // first, so that an event which is being posted sets it again
        return events.poll();
    }

    void post(Event news) {
        events.add(news);
        hasEvents = true;
        wake();
    }

    void wake() {
        host.wake();
    }

    /** Tells whether an endpoint that would accept a link listens on this host. */
    public boolean reaches(Address peer) {
        try (UnixSocket socket = UnixSocket.connect(ShmAddresses.socketName(peer, settings.directory()))) {
            return objectionTo(socket.peer()) == null;
        } catch (OsException e) {
            return e.errno() == OsException.EAGAIN;
        }
    }

    /** Tells whether the address of a link that has ended has an owner, or that cannot be ruled out. */
    public boolean mayHaveOwner(Address peer, Outgoing ended) {
        try (UnixSocket socket = UnixSocket.connect(ShmAddresses.socketName(peer, settings.directory()))) {
            // A process that is dying may not have closed its listener yet. An endpoint that closes does that first.
            return ended.link().wasClosedByReceiver()
                    || ended.pid == 0
                    || socket.peer().pid() != ended.pid;
        } catch (OsException e) {
            return e.errno() != OsException.ECONNREFUSED && e.errno() != OsException.ENOENT;
        }
    }

    /**
     * Opens a link to an endpoint, which need not be polling.
     *
     * @return {@code null} if this should be tried again later
     * @throws FabricException if it cannot be reached
     */
    public synchronized @Nullable Outgoing dial(Address peer) {
        Outgoing connection = null;
        try {
            UnixSocket socket = UnixSocket.connect(ShmAddresses.socketName(peer, settings.directory()));
            connection = new Outgoing(this, socket);
            UnixSocket.Credentials owner = socket.peer();
            connection.pid = owner.pid();
            connection.isOfThisUser = isThisUser(owner);
            String stranger = objectionTo(owner);
            if (stranger != null) {
                throw new FabricException(Errno.EACCES, "cannot send to " + peer + ": " + stranger);
            }
            if (!connection.greet(address)) {
                return null;
            }
            socketLoop.watch(socket.descriptor(), connection::read);
            connections.add(connection);
            return connection;
        } catch (OsException e) {
            if (e.errno() == OsException.EAGAIN) {
                return null;
            }
            String reason = connection == null ? null : connection.partingWords();
            if (reason != null) {
                throw new FabricException(Errno.EPROTO, peer + " has refused the connection: " + reason);
            }
            throw unreachable(peer, e);
        } finally {
            if (connection != null && !connections.contains(connection)) {
                connection.close();
            }
        }
    }

    private static FabricException unreachable(Address peer, OsException e) {
        return switch (e.errno()) {
            case OsException.ECONNREFUSED, OsException.ENOENT, OsException.ECONNRESET, OsException.EPIPE ->
                new FabricException(
                        Errno.ECONNREFUSED,
                        "no endpoint has the address " + peer
                                + ": it has closed or not yet opened, or is in a container that needs FI_SHM_DIR. If it is on another host, ask for REMOTE_COMM in the hints on both sides",
                        e);
            default -> Failures.cannot("connect to " + peer, e);
        };
    }

    private boolean isThisUser(UnixSocket.Credentials peer) {
        return peer.userId() == userId && !Linux.standsForUnknownUsers(userId);
    }

    private @Nullable String objectionTo(UnixSocket.Credentials peer) {
        if (peer.userId() == userId && !settings.anyUser() && Linux.standsForUnknownUsers(userId)) {
            return "this user namespace shows all other users as user " + userId
                    + ", which is ours; run as another user, or set FI_SHM_ANY_USER=1";
        }
        return peer.userId() == userId || settings.anyUser()
                ? null
                : "user " + Integer.toUnsignedString(peer.userId()) + " is not user " + Integer.toUnsignedString(userId)
                        + "; set FI_SHM_ANY_USER=1 on both sides to allow that";
    }

    /** Takes in every greeting that has been sent, so that a peer's last messages are seen before its death is. */
    public synchronized void catchUp() {
        acceptAll();
        List.copyOf(ungreeted).forEach(ShmConnection::read);
    }

    private synchronized void listen() {
        paused = false;
        try {
            if (!closed) {
                socketLoop.watch(listener.socket.descriptor(), this::acceptAll);
            }
        } catch (OsException e) {
            pause(e);
        }
    }

    private synchronized void acceptAll() {
        try {
            while (!closed) {
                if (unadmitted.size() >= MAX_UNADMITTED) {
                    pause();
                    return;
                }
                Heap.checkRoom();
                UnixSocket socket = listener.socket.accept();
                if (socket == null) {
                    return;
                }
                meet(socket);
            }
        } catch (OsException e) {
            pause(e);
        }
    }

    private void pause(OsException cause) {
        pause();
        warnOfShortage(cause);
    }

    /** Leaves senders waiting in the backlog, where their messages are safe, until there may be room for them. */
    private void pause() {
        if (!paused) {
            socketLoop.after(RETRY, this::listen);
            paused = true;
            socketLoop.forget(listener.socket.descriptor());
        }
    }

    private void warnOfShortage(OsException cause) {
        warn(Failures.ofSystem("accept a peer", cause).message());
    }

    /** Leaves a greeting in its socket until there may be room for its link. */
    void readLater(ShmConnection connection, OsException cause) {
        if (!connection.readsLater) {
            socketLoop.after(RETRY, () -> resume(connection));
            connection.readsLater = true;
            socketLoop.forget(connection.socket.descriptor());
            warnOfShortage(cause);
        }
    }

    private synchronized void resume(ShmConnection connection) {
        connection.readsLater = false;
        try {
            if (!connection.hasEnded()) {
                socketLoop.watch(connection.socket.descriptor(), connection::read);
            }
        } catch (OsException e) {
            readLater(connection, e);
        }
    }

    /** Takes word that the endpoint has begun to read a link. */
    public synchronized void admitted(Incoming connection) {
        unadmitted.remove(connection);
    }

    private void meet(UnixSocket socket) {
        UnixSocket.Credentials peer = socket.peer();
        Incoming connection = new Incoming(this, socket, peer.pid(), accepted++ & (Doorbell.BITS - 1));
        connection.isOfThisUser = isThisUser(peer);
        connections.add(connection);
        ungreeted.add(connection);
        unadmitted.add(connection);
        resume(connection);
        String objection = objectionTo(peer);
        if (objection != null) {
            connection.refuse(objection);
        }
        connection.read();
    }

    /** Logs a warning, unless it repeats the one before. */
    public synchronized void warn(String message) {
        if (!message.equals(lastWarning)) {
            lastWarning = message;
            LOG.log(Level.WARNING, address + " " + message);
        }
    }

    /** Gives up the address, ahead of {@link #close}. */
    public synchronized void stopListening() {
        if (!closed) {
            closed = true;
            socketLoop.forget(listener.socket.descriptor());
            listener.close();
        }
    }

    @Override
    public synchronized void close() {
        stopListening();
        List.copyOf(connections).forEach(ShmConnection::close);
        doorbell.close();
        doorbellFile.close();
        event.close();
    }
}
