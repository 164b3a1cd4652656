package io.jfabric.net.protocol.peer;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** One side of a transfer. It ends when it is over and the device has none of its requests. */
public abstract class Flow extends LinkedQueue.Node {

    /** What the peer calls this flow in its replies; 0 while it is not in use. */
    public int id;

    public int index;

    // The places of its neighbours among the flows of its channel.
    int older;
    int newer;

    int requests;

    boolean isInBarrier;

    /** Whether its packets must be {@linkplain WorkRequest#confirmed confirmed}. */
    protected boolean confirms;

    /** Whether its packets are {@linkplain WorkRequest#promised promised}. */
    public boolean promises;

    /** How it is to end. It may still have to take in what the peer sends. */
    @Nullable
    protected Failure failure;

    private @Nullable Channel channel;
    private boolean over;
    private final FlowTable.Pool<?> pool;

    /** Makes a flow, which goes back to a pool whenever it has ended. */
    protected Flow(FlowTable.Pool<?> pool) {
        this.pool = pool;
    }

    /** Returns the channel on which this flow is open. */
    public final Channel channel() {
        return requireNonNull(channel);
    }

    final void open(Channel owner, int newId) {
        channel = owner;
        id = newId;
        over = false;
        confirms = false;
        promises = false;
        failure = null;
    }

    /** Writes at most one request, for which there is room, and tells whether it wants another turn. */
    public boolean emit() {
        return false;
    }

    /** Takes a packet that names this flow. */
    public void reply(Header header) {
        throw new MalformedPacket("a " + header.type + " names a transfer that expects none");
    }

    /** Takes the peer's refusal. */
    public void refused(Failure cause) {
        end(cause);
    }

    /** Takes back a request, just before it is released. */
    public void finished(Packet packet, @Nullable Failure outcome) {
        if (outcome != null) {
            end(outcome);
        }
    }

    /** Reports the end, and lets go of what this flow holds. */
    protected abstract void conclude();

    /** Ends a send, if it is this flow's and can be cancelled, and tells whether it has. */
    protected boolean tryCancel(Operation send, Failure cause) {
        return false;
    }

    /** Lets an operation, which this flow has until it ends it, lead to this flow. */
    protected final void own(Operation operation) {
        operation.stage = index + 1;
    }

    /** Keeps the device and the peer from the buffers of this flow's operation, and tells whether that could be done. */
    protected boolean tryRelease() {
        return channel().transmitQueue.tryRedirect(this, null);
    }

    /** Takes word that the peer would not answer an access that it refuses. */
    protected void expectNoRefusal() {}

    /** Takes word that the peer has gone. */
    public void abort(Failure cause) {
        if (!over) {
            end(cause);
        }
        settle();
    }

    /** Keeps the first failure. */
    protected final void spoil(@Nullable Failure cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    /** Says that nothing more is to be sent or awaited. */
    public final void end(@Nullable Failure cause) {
        spoil(cause);
        over = true;
    }

    /** Tells whether {@link #end} has been called. */
    public final boolean isOver() {
        return over;
    }

    /** Ends this flow if it can. Whoever has made it take a step calls this. */
    public final void settle() {
        if (over && requests == 0 && id != 0 && !channel().isScheduled(this)) {
            channel().barrier.leave(this);
            conclude();
            pool.release(this);
        }
    }
}
