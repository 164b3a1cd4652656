package io.jfabric.net.protocol.peer;

import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Registration;
import io.jfabric.net.protocol.memory.RegistrationCache;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A request with a registered buffer of its own, and what the engine needs to know when it comes back. */
public final class Packet extends WorkRequest {
    public static final int NO_OPERATION = -1;

    final Registration home;
    private final MemorySegment memory;
    public final long start;

    @Nullable
    public Channel channel;

    @Nullable
    public Flow flow;

    /** Whether this is all that has a message id, so that an empty request can take its place. */
    public boolean replaceable;

    public int messageId;

    /** Whether this {@linkplain TransmitQueue#tryPaceWrite paces writes}. */
    boolean paces;

    /** For a plain eager message, which has no flow: the flags of its post. Otherwise 0. */
    public long flags;

    public long tag;
    public long context;
    public int messageSize;

    /** The id of that message's operation, unless it is an inject that has none. */
    public int operationId;

    /** For a read: where in its transfer the bytes belong. */
    public long position;

    @Nullable
    PooledBuffer copy;

    public RegistrationCache.@Nullable Entry lease;

    Packet(int id, Registration home, long start) {
        super(id);
        this.home = home;
        memory = home.segment();
        this.start = start;
    }

    /** Returns the memory in which this packet's buffer lies, at {@link #start}. */
    public MemorySegment memory() {
        return memory;
    }

    /** Makes this a read or a write, of the local bytes that have been set. */
    public void aim(Kind direction, long address, long key, int count) {
        kind = direction;
        remoteAddress = address;
        remoteKey = key;
        length = count;
    }
}
