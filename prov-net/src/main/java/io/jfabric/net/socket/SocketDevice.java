package io.jfabric.net.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.core.Failures;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.Clock;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.ExitWait;
import io.jfabric.os.Heap;
import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.os.noise.Handshake;
import io.jfabric.spi.Failure;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One endpoint's sessions with its peers. Each call takes the device from the {@link Flusher} first. */
public final class SocketDevice implements Device, DeviceExtras {
    /** The longest packet. */
    public static final int MAX_PACKET = 64 << 10;

    /** The longest read or write, behind which a small message may have to wait. */
    public static final int MAX_RDMA = 4 << 20;

    /** The shortest message for which the two copies of packets take longer than the three trips of a read. */
    public static final int READ_THRESHOLD = (512 << 10) + 1;

    /** The longest sleep while a socket is full or connecting, or a caller waits. */
    private static final long NAP_NANOS = 10_000_000;

    /** The callers that one poll admits. */
    private static final int ADMISSIONS = 8;

    final KeyTable keys;
    final Workspace workspace = new Workspace();
    final ConnectionSet connections;
    final Dialler dialler;

    /** The packets that the kernel has taken. */
    final Queue<WorkRequest> sent = new LinkedQueue<>();

    final Queue<SocketConnection> ended = new ArrayDeque<>();
    private final Address address;
    private final Flusher flusher;
    private final ExitWait exitWait;
    private final Runnable wake;
    private final Acceptor acceptor;
    private final Map<Address, Session> paths = new LinkedHashMap<>();
    private final LinkedQueue<SocketConnection> unflushed = new LinkedQueue<>();

    /** The callers that have not been admitted, oldest first. */
    private final List<Acceptor.Accepted> callers = new ArrayList<>();

    private final List<Inquiry> inquiries = new ArrayList<>();

    /** Whether a caller other than the oldest may have become welcome. */
    private boolean mustAskOfAll;

    /** The connection whose hang-up has been seen, until the next poll. */
    private @Nullable SocketConnection hungUp;

    private long polls;

    private int lastSession = (int) Linux.randomLong();

    /** Starts to take calls. It waits for a silent host, and for promised packets when it closes, as long as its patience. */
    public SocketDevice(
            Network network,
            ByteSocket listener,
            Address address,
            Greeting greeting,
            Duration patience,
            Runnable wake) {
        this.address = address;
        this.wake = wake;
        dialler = new Dialler(network, greeting, patience);
        flusher = new Flusher(network, () -> flushAll(false, true));
        keys = new KeyTable(flusher);
        Watchdog watchdog = new Watchdog(network, patience);
        connections = new ConnectionSet(network, watchdog);
        acceptor = new Acceptor(network, listener, address, greeting, wake);
        network.after(Duration.ZERO, Handshake::load); // while the process still has descriptors
        acceptor.listen();
        exitWait = new ExitWait(new ExitDrain(watchdog, patience)).open();
    }

    void warn(String message) {
        acceptor.warn(message);
    }

    static Failure startedAfresh(Session path) {
        return new Failure(Errno.ECONNRESET, path.address() + " has started afresh");
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        Session path = paths.get(peer);
        if (path == null) {
            dialler.greeting().checkCanGreet(peer);
            try {
                path = newPath(peer);
                dial(path);
            } catch (OsException e) {
                throw Failures.cannot("connect to " + peer, e);
            }
            paths.put(peer, path);
            mustAskOfAll = true;
        }
        return path;
    }

    private Session newPath(Address peer) {
        lastSession += lastSession == -1 ? 2 : 1; // none has the number 0
        return new Session(peer, lastSession);
    }

    private void dial(Session path) {
        Dial dial = new Dial(dialler, path.address(), path.session, this::onDialEnd);
        flusher.enter();
        try {
            Heap.checkRoom();
            SocketConnection connection = new SocketConnection(this, path, dial);
            connections.add(connection);
            path.connections.add(connection);
            list(connection);
            dial.start();
        } catch (OsException | OutOfMemoryError e) {
            dial.close();
            throw e;
        } finally {
            flusher.exit();
        }
    }

    private void onDialEnd() {
        flusher.run();
        wake.run();
    }

    @Override
    public void drop(Path dropped) {
        Session path = (Session) dropped;
        paths.remove(path.address(), path);
        flusher.enter();
        try {
            path.connections.forEach(
                    connection -> connection.end(new Failure(Errno.ECONNRESET, path.address() + " has been dropped")));
        } finally {
            flusher.exit();
        }
    }

    @Override
    public Clock clock(Clock real) {
        return dialler.network();
    }

    @Override
    public boolean hasUntakenPromises(Path path) {
        flusher.enter();
        try {
            return ((Session) path).hasUntakenPromises();
        } finally {
            flusher.exit();
        }
    }

    @Override
    public boolean hasHungUp(Path path) {
        SocketConnection connection = ((Session) path).connections.getFirst();
        flusher.enter();
        try {
            boolean isOver = connection.hasHungUp(dialler.network().nanoTime());
            if (isOver) {
                hungUp = connection;
            }
            return isOver;
        } finally {
            flusher.exit();
        }
    }

    /** The count changes only in this thread's calls, since the flusher never gets past such a frame. */
    @Override
    public boolean keepsPromisesTo(Path path) {
        return !((Session) path).connections.getFirst().writer.hasConfined();
    }

    @Override
    public boolean tryRedirect(WorkRequest request, Registration local, long offset) {
        flusher.enter();
        request.local = local;
        request.offset = offset;
        flusher.exit();
        return true;
    }

    @Override
    public void dropCalls(Address peer) {
        acceptor.drainTo(callers);
        mustAskOfAll = true;
        for (Iterator<Acceptor.Accepted> all = callers.iterator(); all.hasNext(); ) {
            Acceptor.Accepted arrival = all.next();
            if (arrival.caller().address().equals(peer)) {
                all.remove();
                acceptor.admitted();
                arrival.socket().close();
            }
        }
    }

    @Override
    public @Nullable Registration register(Memory memory, Set<RemoteAccess> access) {
        return memory.isNative() ? keys.register(memory, access) : null;
    }

    @Override
    public boolean post(Request request) {
        flusher.enter();
        try {
            return post((Session) request.path(), (WorkRequest) request);
        } finally {
            flusher.exit();
        }
    }

    private boolean post(Session path, WorkRequest request) {
        SocketConnection connection = path.connections.getFirst();
        if (path.moving && connection.admitted && connection.awaited.isEmpty() && connection.isFlushed()) {
            path.moving = false;
            connections.retire(connection);
            Collections.reverse(path.connections);
            connection = path.connections.getFirst();
        }
        if (!connection.writer.reserve()) {
            return false;
        }
        request.confirmed |= path.moving || !connection.admitted;
        connection.writer.add(request);
        list(connection);
        connection.notePost(dialler.network().nanoTime(), polls);
        return true;
    }

    void list(SocketConnection connection) {
        unflushed.addIfAbsent(connection);
    }

    @Override
    public void flush(boolean more) {
        flusher.enter();
        try {
            flushOrCall(more);
        } finally {
            flusher.exit();
        }
    }

    private void flushOrCall(boolean more) {
        if (flushAll(more, false)) {
            flusher.call();
        }
    }

    /** Sends what the sockets take, and tells whether the flusher has work left. */
    private boolean flushAll(boolean more, boolean byFlusher) {
        boolean isLeft = false;
        for (int left = unflushed.size(); left > 0; left--) {
            unflushed.element().flush(more, byFlusher);
            SocketConnection connection = unflushed.remove();
            if (!connection.isFlushed()) {
                unflushed.add(connection);
            }
            isLeft |= connection.needsFlusher();
        }
        return isLeft;
    }

    @Override
    public int poll(Device.Listener engine) {
        DeviceExtras.Listener listener = (DeviceExtras.Listener) engine;
        polls++;
        dialler.network().poll();
        flusher.enter();
        try {
            int work = acceptor.hasArrivals() || !callers.isEmpty() ? admit(listener) : 0;
            work += connections.all().isEmpty() ? 0 : pollConnections(listener);
            return inquiries.isEmpty() ? work : work + inquire(listener);
        } finally {
            flusher.exit();
        }
    }

    private int pollConnections(DeviceExtras.Listener listener) {
        boolean _ = flushAll(false, false);
        int work = reportSent(listener) + connections.read(listener);
        if (hungUp != null) {
            readAll(hungUp, listener);
            hungUp.end(null);
            hungUp = null;
        }
        flushOrCall(false);
        for (SocketConnection connection; (connection = ended.peek()) != null; ended.remove(), work++) {
            if (!connection.path.over) {
                admit(listener); // so that the peer's last packets are seen before its death is
                lose(connection.path, connection.failure(), connection.silent, listener);
            }
        }
        return work + reportSent(listener);
    }

    private int reportSent(DeviceExtras.Listener listener) {
        int count = 0;
        for (WorkRequest request; (request = sent.poll()) != null; count++) {
            listener.finished(request, null);
        }
        return count;
    }

    /** Admits a newcomer only while no connection waits to be lost, since what that has left may fill the store. */
    private int admit(DeviceExtras.Listener listener) {
        mustAskOfAll |= acceptor.hasArrivals();
        acceptor.drainTo(callers);
        int count = 0;
        for (int i = 0; i < callers.size() && (i == 0 || mustAskOfAll); ) {
            Address peer = callers.get(i).caller().address();
            boolean isNew = !paths.containsKey(peer);
            boolean welcome = !isNew || (count < ADMISSIONS && ended.isEmpty() && listener.admits(peer));
            if (welcome && tryAdmit(callers.get(i), listener)) {
                callers.remove(i);
                acceptor.admitted();
                count++;
                if (isNew) {
                    // Only reading to the end shows whether it has hung up.
                    readAll(requireNonNull(paths.get(peer)).connections.getLast(), listener);
                }
            } else {
                i++;
            }
        }
        mustAskOfAll = count >= ADMISSIONS || !ended.isEmpty();
        return count;
    }

    private static void readAll(SocketConnection connection, DeviceExtras.Listener listener) {
        while (connection.read(listener) > 0 || connection.hasInput()) {}
    }

    private boolean tryAdmit(Acceptor.Accepted arrival, DeviceExtras.Listener listener) {
        Address peer = arrival.caller().address();
        Session old = paths.get(peer);
        if (old != null) {
            drain(old, listener);
            if (!old.includes(arrival.caller().session())) {
                lose(old, startedAfresh(old), true, listener);
            }
        }
        Session path = paths.containsKey(peer) ? paths.get(peer) : newPath(peer);
        try {
            Heap.checkRoom();
            dialler.tune(arrival.socket());
            arrival.socket().growReceiveBuffer(Dialler.RECEIVE_BUFFER);
            SocketConnection connection = accept(path, arrival);
            connection.writer.addControl(Frames.WELCOME, 0, path.session);
            list(connection);
            path.connections.add(connection);
        } catch (OsException e) {
            acceptor.warn(Failures.ofSystem("accept " + peer, e).message());
            return false;
        }
        path.peersSession = arrival.caller().session();
        path.isIndirect = arrival.caller().isIndirect();
        path.moving = path.connections.size() == 2 && Arrays.compare(address.identity(), peer.identity()) > 0;
        paths.put(peer, path);
        return true;
    }

    private SocketConnection accept(Session path, Acceptor.Accepted arrival) {
        SocketConnection connection = new SocketConnection(this, path, null);
        connections.add(connection);
        try {
            connection.take(arrival.socket(), arrival.keys());
            return connection;
        } catch (OsException | OutOfMemoryError e) {
            connections.close(connection, List.of());
            throw e;
        }
    }

    private static void drain(Session path, DeviceExtras.Listener listener) {
        for (SocketConnection connection : List.copyOf(path.connections)) {
            readAll(connection, listener);
        }
    }

    /**
     * Ends a session, unless that has been done, after taking in all that its peer has sent.
     *
     * @param mayBeAlive whether it is already known that an {@link Inquiry} would not find the peer gone
     */
    private void lose(Session path, Failure failure, boolean mayBeAlive, DeviceExtras.Listener listener) {
        if (path.over) {
            return;
        }
        drain(path, listener);
        reportSent(listener);
        if (paths.remove(path.address(), path) && path.hasUntakenPromises()) {
            if (mayBeAlive || path.isIndirect) {
                listener.undelivered(path.address(), failure);
            } else {
                inquiries.add(new Inquiry(dialler, path.address(), failure));
            }
        }
        listener.lost(path, failure);
        path.over = true;
        List<WorkRequest> unfinished = new ArrayList<>();
        path.connections.forEach(connection -> connections.close(connection, unfinished));
        unfinished.forEach(request -> listener.finished(request, failure));
    }

    private int inquire(DeviceExtras.Listener listener) {
        int before = inquiries.size();
        for (int i = before - 1; i >= 0; i--) {
            if (inquiries.get(i).step()) {
                conclude(inquiries.remove(i), listener);
            }
        }
        return before - inquiries.size();
    }

    private static void conclude(Inquiry inquiry, DeviceExtras.Listener listener) {
        inquiry.close();
        if (!inquiry.peerHasGone()) {
            listener.undelivered(inquiry.peer, inquiry.failure);
        }
    }

    @Override
    public void tick() {
        mustAskOfAll = true;
        List<SocketConnection> all = connections.all();
        flusher.enter();
        try {
            for (int i = 0; i < all.size(); i++) {
                if (all.get(i).writer.tellTaken()) {
                    list(all.get(i));
                }
            }
            flushOrCall(false);
        } finally {
            flusher.exit();
        }
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return connections.wakeDescriptors();
    }

    @Override
    public long prepareToSleep() {
        dialler.network().prepareToSleep();
        flusher.enter();
        try {
            if (!sent.isEmpty() || !ended.isEmpty() || connections.isAnyReady()) {
                return 0;
            }
            return unflushed.isEmpty() && callers.isEmpty() && inquiries.isEmpty() ? Long.MAX_VALUE : NAP_NANOS;
        } finally {
            flusher.exit();
        }
    }

    /** A socket that is closed with bytes unread is reset, which drops those that the other host has not acknowledged. */
    @Override
    public boolean isSending() {
        return !inquiries.isEmpty()
                || !connectionsThat(connection -> connection.hasEnded() || connection.isSending())
                        .isEmpty();
    }

    private List<SocketConnection> connectionsThat(Predicate<SocketConnection> condition) {
        flusher.enter();
        try {
            return connections.all().stream().filter(condition).toList();
        } finally {
            flusher.exit();
        }
    }

    @Override
    public boolean owesDeliveryAfter(long nanos) {
        return nanos < dialler.patience().toNanos()
                && (!inquiries.isEmpty()
                        || !connectionsThat(connection -> connection.hasEnded() || connection.owesDelivery())
                                .isEmpty());
    }

    @Override
    public void giveUp(DeviceExtras.Listener listener) {
        flusher.stop(); // since the packets are about to be freed
        int _ = poll(listener); // which reports the connections that the flusher has found ended
        inquiries.forEach(inquiry -> conclude(inquiry, listener));
        inquiries.clear();
        for (SocketConnection connection : connectionsThat(SocketConnection::owesDelivery)) {
            listener.undelivered(
                    connection.path.address(),
                    new Failure(
                            Errno.ETIMEDOUT,
                            "closing has waited " + dialler.patience().toSeconds() + " s for it"));
        }
    }

    @Override
    public void close() {
        flusher.stop();
        exitWait.close();
        acceptor.close();
        callers.forEach(arrival -> arrival.socket().close());
        inquiries.forEach(Inquiry::close);
        Stream.concat(paths.values().stream(), ended.stream().map(connection -> connection.path))
                .distinct()
                .filter(path -> !path.over)
                .forEach(path ->
                        path.connections.forEach(connection -> connections.close(connection, new ArrayList<>())));
        connections.close();
        workspace.close();
        dialler.network().close();
    }
}
