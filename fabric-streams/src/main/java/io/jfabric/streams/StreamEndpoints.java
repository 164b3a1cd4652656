package io.jfabric.streams;

import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.os.Timers;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A loop's endpoints, each of which is opened when a stream first needs it. */
final class StreamEndpoints implements AutoCloseable {
    /** How long a failure to open one stands, since it may be a passing shortage. */
    private static final long RETRY_NANOS = 10_000_000_000L;

    private record Refusal(FabricException cause, long time) {}

    private final Hints hints;
    private final Timers timers;
    private final Selector selector;
    private final List<StreamEndpoint> open = new ArrayList<>();
    private final List<SelectionKey> keys = new ArrayList<>();
    private final Map<StreamPath, Refusal> refusals = new EnumMap<>(StreamPath.class);

    StreamEndpoints(Hints hints, Timers timers, Selector selector) {
        this.hints = hints;
        this.timers = timers;
        this.selector = selector;
    }

    /** Returns the endpoint of a path, or throws a {@link FabricException} that says why there is none. */
    StreamEndpoint on(StreamPath path) {
        for (StreamEndpoint endpoint : open) {
            if (endpoint.path == path) {
                return endpoint;
            }
        }
        Refusal last = refusals.get(path);
        if (last != null && System.nanoTime() - last.time() < RETRY_NANOS) {
            throw last.cause();
        }
        try {
            StreamEndpoint endpoint = new StreamEndpoint(path, hints, timers);
            keys.add(endpoint.waitObject.channel().register(selector, SelectionKey.OP_READ));
            open.add(endpoint);
            return endpoint;
        } catch (FabricException e) {
            refusals.put(path, new Refusal(e, System.nanoTime()));
            throw e;
        } catch (ClosedChannelException impossible) {
            throw new AssertionError(impossible);
        }
    }

    int poll() {
        int count = 0;
        for (int i = 0; i < open.size(); i++) {
            count += open.get(i).poll();
        }
        return count;
    }

    /** Tells whether the selector will wake for whatever the endpoints have next. */
    boolean tryWait() {
        for (int i = 0; i < open.size(); i++) {
            if (!open.get(i).waitObject.tryWait()) {
                return false;
            }
        }
        return true;
    }

    /** A wait object may stay ready until it is next tried, so a sleep that does not try them must not watch them. */
    void watch(boolean on) {
        for (int i = 0; i < keys.size(); i++) {
            keys.get(i).interestOps(on ? SelectionKey.OP_READ : 0);
        }
    }

    @Override
    public void close() {
        open.forEach(StreamEndpoint::close);
    }
}
