package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.Threading;
import io.jfabric.os.Timers;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * The event loop of some {@link StreamChannel}s, in the place of a {@link Selector}. Its streams share one endpoint for each fabric,
 * which it opens when the first needs it. One thread at a time may use a loop and its streams.
 *
 * {@snippet :
 * try (StreamLoop loop = StreamLoop.open(); ServerSocketChannel listener = ServerSocketChannel.open()) {
 *     listener.bind(new InetSocketAddress(7000)).configureBlocking(false);
 *     loop.register(listener, SelectionKey.OP_ACCEPT, ready -> IO.println("accept, and register StreamChannel.accepted(socket)"));
 *     while (listener.isOpen()) {
 *         loop.run(Long.MAX_VALUE);
 *     }
 * }
 * }
 */
public final class StreamLoop implements AutoCloseable {
    /** How often a loop that is kept busy by a fabric looks at its sockets, which costs a system call. */
    private static final long SOCKET_NANOS = 30_000;

    /** How long a thread polls before it lets others have its core between polls. */
    private static final long GREEDY_NANOS = 2_000;

    private static final long CLOSING_NANOS = 5_000_000_000L;
    private static final long NANOS_PER_MILLI = 1_000_000;

    private enum State {
        AWAKE,
        ASLEEP,
        WOKEN
    }

    final StreamSettings settings;
    final Timers timers = new Timers(() -> {});
    final Set<StreamConnection> connections = new HashSet<>();
    private final Selector selector = Selector.open();
    private final StreamEndpoints endpoints;
    private final Deque<StreamConnection> scheduled = new ArrayDeque<>();
    private final List<SelectionKey> selected = new ArrayList<>();
    private final Consumer<SelectionKey> collector = selected::add;
    private final AtomicReference<State> state = new AtomicReference<>(State.AWAKE);
    private long lastTraffic;
    private long lastSelect;
    private boolean socketsAreBusy;
    private boolean timersAreDue;

    StreamLoop(StreamSettings settings, Threading threading) throws IOException {
        this.settings = settings;
        endpoints = new StreamEndpoints(settings.hints().threading(threading), timers, selector);
        lastTraffic = System.nanoTime() - settings.spinNanos();
        lastSelect = lastTraffic;
    }

    /** Opens a loop with the settings of the system properties and the environment. */
    public static StreamLoop open() throws IOException {
        return open(Map.of());
    }

    /**
     * Opens a loop with settings, such as {@code FI_STREAMS_PATHS} or {@code FI_SHM_DIR}, that take precedence over the
     * system properties and the environment.
     *
     * @throws IllegalArgumentException if a name or a value is not known
     */
    public static StreamLoop open(Map<String, String> settings) throws IOException {
        return new StreamLoop(StreamSettings.of(settings), Threading.DOMAIN);
    }

    /** Watches a non-blocking channel of the caller's own, such as a listener. Change its interest, or cancel it, through the key. */
    public SelectionKey register(SelectableChannel channel, int operations, ReadyHandler handler) throws IOException {
        return channel.register(selector, operations, requireNonNull(handler));
    }

    /**
     * Calls the handlers of what is ready, and waits for something to be if nothing is. After traffic on a fabric it polls for a
     * moment; otherwise it sleeps, and uses no processor time. If a handler throws, the others are called by the next run.
     *
     * @param timeoutNanos the longest wait; zero or less does not wait
     * @return a count of the events, which is 0 after a time-out, a {@link #wakeup()} or an interrupt, and now and then without a reason
     */
    public int run(long timeoutNanos) throws IOException {
        if (!selector.isOpen()) {
            throw new IllegalStateException("the loop is closed");
        }
        long start = System.nanoTime();
        long now = start;
        for (; ; now = System.nanoTime()) {
            if (endpoints.poll() > 0) {
                lastTraffic = now;
            }
            boolean sleeps = now - lastTraffic >= settings.spinNanos()
                    && now - start < timeoutNanos
                    && scheduled.isEmpty()
                    && selected.isEmpty();
            if (sleeps) {
                break;
            }
            if (socketsAreBusy || now - lastSelect >= SOCKET_NANOS) {
                select(0);
            }
            int events = dispatch();
            if (events > 0
                    || now - start >= timeoutNanos
                    || (state.get() == State.WOKEN && state.getAndSet(State.AWAKE) == State.WOKEN)) {
                return events;
            }
            pause(now - start);
        }
        if (endpoints.tryWait()) {
            sleep(Math.min(timeoutNanos - (now - start), timers.nanosToNext()));
        } else {
            select(0);
        }
        if (endpoints.poll() > 0) {
            lastTraffic = System.nanoTime();
        }
        return dispatch();
    }

    /** Passes a moment of a wait that has polled for so long. */
    @SuppressWarnings("ThreadPriorityCheck") // the thread that this one waits for may need its core
    static void pause(long polledNanos) {
        if (polledNanos < GREEDY_NANOS) {
            Thread.onSpinWait();
        } else {
            Thread.yield();
        }
    }

    /** Waits for the sockets and the fabrics, and only takes note of what is ready. */
    void sleep(long nanos) throws IOException {
        try {
            select(state.compareAndSet(State.AWAKE, State.ASLEEP) ? nanos : 0);
        } finally {
            state.set(State.AWAKE);
        }
    }

    private void select(long nanos) throws IOException {
        if (nanos <= 0) {
            selector.selectNow(collector);
        } else {
            selector.select(collector, Math.ceilDiv(nanos, NANOS_PER_MILLI));
        }
        lastSelect = System.nanoTime();
        socketsAreBusy = false;
        timersAreDue = true;
    }

    private int dispatch() {
        return dispatchSockets() + dispatchStreams();
    }

    int dispatchSockets() {
        int events = 0;
        while (!selected.isEmpty()) {
            SelectionKey key = selected.removeLast();
            if (key.isValid() && key.attachment() instanceof ReadyHandler handler) {
                socketsAreBusy = true;
                events++;
                handler.ready(key.readyOps());
            }
        }
        if (timersAreDue) {
            timersAreDue = false;
            timers.runDue();
        }
        return events;
    }

    int dispatchStreams() {
        int events = 0;
        for (int left = scheduled.size(); left > 0 && !scheduled.isEmpty(); left--, events++) {
            StreamConnection connection = scheduled.remove();
            connection.scheduled = false;
            connection.run();
        }
        return events;
    }

    /** Polls the fabrics once, and returns a count of what they had. */
    int pollFabrics() {
        return endpoints.poll();
    }

    /** Returns how long a sleep may be. Unless it watches the fabrics, only a socket or the time ends it. */
    long prepareToSleep(boolean watchesFabrics) {
        endpoints.watch(watchesFabrics);
        return !scheduled.isEmpty() || (watchesFabrics && !endpoints.tryWait()) ? 0 : timers.nanosToNext();
    }

    /** Ends the current wait of {@link #run}, or else the next. Any thread may call this; it is cheap while the loop does not sleep. */
    public void wakeup() {
        if (state.get() != State.WOKEN && state.getAndSet(State.WOKEN) == State.ASLEEP) {
            selector.wakeup();
        }
    }

    boolean hasScheduled() {
        return !scheduled.isEmpty();
    }

    void schedule(StreamConnection connection) {
        if (!connection.scheduled) {
            connection.scheduled = scheduled.add(connection);
        }
    }

    /** The system closes a socket only when the selector next looks at it. */
    void socketClosed() {
        socketsAreBusy = true;
    }

    StreamEndpoint endpointOn(StreamPath path) {
        return endpoints.on(path);
    }

    /**
     * Closes the loop. It first waits up to five seconds for the last bytes of streams that have been closed. The peers of those that are
     * still open see a reset. Closing again does nothing.
     */
    @Override
    public void close() throws IOException {
        if (!selector.isOpen()) {
            return;
        }
        try (selector;
                endpoints) {
            selector.keys().stream()
                    .filter(key -> key.channel() instanceof ServerSocketChannel)
                    .forEach(SelectionKey::cancel);
            List.copyOf(connections).stream()
                    .filter(connection -> !connection.owesBytes())
                    .forEach(StreamConnection::close);
            for (long start = System.nanoTime();
                    !connections.isEmpty() && System.nanoTime() - start < CLOSING_NANOS; ) {
                run(NANOS_PER_MILLI);
            }
            List.copyOf(connections).forEach(StreamConnection::close);
        }
    }
}
