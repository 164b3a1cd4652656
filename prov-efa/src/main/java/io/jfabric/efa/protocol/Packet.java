package io.jfabric.efa.protocol;

import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A request with a registered buffer of its own, and what the engine needs to know when it comes back. */
final class Packet extends Request {
    static final int NO_OPERATION = -1;

    final Registration home;
    final long start;

    @Nullable
    Channel channel;

    @Nullable
    Flow flow;

    /** Whether this is all that has a message id, so that an empty request can take its place. */
    boolean replaceable;

    int messageId;

    /** For a plain eager message, which has no flow: the flags of its post. Otherwise 0. */
    long flags;

    long tag;
    long context;
    int messageSize;

    /** The id of that message's operation, unless it is an inject that has none. */
    int operationId;

    /** For a read into a {@link #copy}: where in its transfer the bytes belong. */
    long position;

    @Nullable
    PooledBuffer copy;

    RegistrationCache.@Nullable Entry lease;

    Packet(int id, Registration home, long start) {
        super(id);
        this.home = home;
        this.start = start;
    }

    /** Returns the memory in which this packet's buffer lies, at {@link #start}. */
    MemorySegment memory() {
        return home.segment;
    }

    /** Makes this a read or a write, of the local bytes that have been set. */
    void aim(Kind direction, long address, long key, int count) {
        kind = direction;
        remoteAddress = address;
        remoteKey = key;
        length = count;
    }
}
