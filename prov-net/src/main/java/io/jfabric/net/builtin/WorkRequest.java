package io.jfabric.net.builtin;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import org.jspecify.annotations.Nullable;

/** A request with its fields laid open, for the engine and for jfabric's own devices. */
public class WorkRequest extends LinkedQueue.Node implements Request {
    public Kind kind = Kind.SEND;
    public @Nullable Path path;

    // The local bytes.
    public @Nullable Registration local;
    public long offset;
    public int length;

    // The target of a read or write.
    public long remoteAddress;
    public long remoteKey;

    /** Whether the target of a write hears of it, with {@link #data}. */
    public boolean hasData;

    public long data;

    /** Whether a packet may finish only once it has reached its peer. On a card, all do. */
    public boolean confirmed;

    /** Whether a packet has bytes of an operation that may count as done before they have arrived, as an inject does. */
    public boolean promised;

    /** The request's number among those of its endpoint, which are dense. */
    public final int id;

    /** Makes a request. */
    public WorkRequest(int id) {
        this.id = id;
    }

    @Override
    public final Kind kind() {
        return kind;
    }

    @Override
    public final Path path() {
        return requireNonNull(path);
    }

    @Override
    public final Registration local() {
        return requireNonNull(local);
    }

    @Override
    public final long offset() {
        return offset;
    }

    @Override
    public final int length() {
        return length;
    }

    @Override
    public final long remoteAddress() {
        return remoteAddress;
    }

    @Override
    public final long remoteKey() {
        return remoteKey;
    }

    @Override
    public final boolean hasData() {
        return hasData;
    }

    @Override
    public final long data() {
        return data;
    }

    @Override
    public final int id() {
        return id;
    }
}
