package io.jfabric.core.operation;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Ranges;
import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.hmem.StagedCopies;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.spi.Failure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens and ends the operations of one endpoint. Every accepted post ends in the {@link CompletionWriter}, exactly
 * once. A method that runs out of memory does so before it has changed anything.
 */
public final class OperationPool {
    private final CompletionWriter writer;
    private @Nullable PooledOperation[] all = {};
    private int made;

    /** A stack of the ids that are not in use. */
    private int[] free = {};

    private int freeCount;

    private long nextSequence;

    // The outgoing operations by context and peer. One is added only when a search first comes past it.
    private final KeyedQueues sendsByContext = new KeyedQueues();
    private final KeyedQueues accessesByContext = new KeyedQueues();

    /** Makes an empty pool. */
    public OperationPool(CompletionWriter writer) {
        this.writer = writer;
    }

    /** Returns the number of operations that are pending, or that have ended and stay in a line of receives. */
    public int size() {
        return made - freeCount;
    }

    /** Returns the most that {@link #size} has been. */
    public int capacity() {
        return made;
    }

    /** Returns the {@link PooledOperation#sequence} that the next operation will have. */
    public long nextSequence() {
        return nextSequence;
    }

    /** Opens an operation, as yet without buffers. */
    public PooledOperation open(long flags, @Nullable DefaultPeerState peer, long tag, long context) {
        if (freeCount == 0) {
            makeOne();
        }
        PooledOperation operation = get(free[--freeCount]);
        start(operation, flags, peer, tag, context);
        return operation;
    }

    /** Opens an operation that the caller has: a {@linkplain PooledOperation#SPARE spare}. */
    public void start(PooledOperation operation, long flags, @Nullable DefaultPeerState peer, long tag, long context) {
        operation.sequence = nextSequence++;
        operation.context = context;
        operation.tag = tag;
        operation.flags = flags; // last, since a glance then takes it for pending
        if (peer != null) {
            attach(operation, peer);
        }
    }

    /** Opens an operation with a list of buffers. */
    public PooledOperation open(
            long flags, @Nullable DefaultPeerState peer, long tag, long context, Ranges<Memory> buffers) {
        PooledOperation operation = open(flags, peer, tag, context);
        try {
            operation.buffers.addAll(buffers);
            return operation;
        } catch (OutOfMemoryError e) {
            abandon(operation);
            throw e;
        }
    }

    private void makeOne() {
        if (made == all.length) {
            int[] longer = new int[Math.max(16, 2 * made)];
            all = Arrays.copyOf(all, longer.length);
            free = longer;
        }
        all[made] = new PooledOperation(made);
        free[freeCount++] = made++;
    }

    private void attach(PooledOperation operation, DefaultPeerState peer) {
        operation.peer = peer;
        peer.countIn(operation.flags);
        operation.olderOfPeer = peer.youngestOperation;
        operation.youngerOfPeer = PooledOperation.NONE;
        if (peer.youngestOperation == PooledOperation.NONE) {
            peer.oldestOperation = operation.id;
        } else {
            get(peer.youngestOperation).youngerOfPeer = operation.id;
        }
        peer.youngestOperation = operation.id;
    }

    /** Takes an operation that has ended from the list of its peer. */
    public void detach(PooledOperation operation) {
        DefaultPeerState peer = operation.peer;
        if (peer == null) {
            return;
        }
        if (operation.indexed) {
            unindex(operation, peer);
        }
        int older = operation.olderOfPeer;
        int younger = operation.youngerOfPeer;
        if (older == PooledOperation.NONE) {
            peer.oldestOperation = younger;
        } else {
            get(older).youngerOfPeer = younger;
        }
        if (younger == PooledOperation.NONE) {
            peer.youngestOperation = older;
        } else {
            get(younger).olderOfPeer = older;
        }
        operation.peer = null;
        peer.countOut(operation.flags, 1);
    }

    /** Opens the receive of one message in a multi-receive buffer, at an offset in that buffer's memory. */
    public PooledOperation openPart(PooledOperation buffer, long placement) {
        PooledOperation part = open(buffer.flags & ~Flags.RELEASE, null, 0, buffer.context);
        part.whole = buffer;
        part.memoryOffset = placement;
        buffer.holds++;
        return part;
    }

    /** Returns the operation with an id that this side has kept. */
    public PooledOperation get(int id) {
        return requireNonNull(all[id]);
    }

    /** Returns the operation with an id that a peer has sent, if the route to that peer has it. */
    public @Nullable PooledOperation findSend(DefaultPeerState peer, int id) {
        PooledOperation operation = id >= 0 && id < made ? all[id] : null;
        return operation != null && operation.peer == peer && isWithRoute(operation) ? operation : null;
    }

    /** Returns a peer's oldest send that has a context, or else on request its oldest access; or {@code null}. */
    public @Nullable PooledOperation findByContext(DefaultPeerState peer, long context, boolean onlySends) {
        int oldestNew = PooledOperation.NONE;
        for (int id = peer.youngestOperation;
                id != PooledOperation.NONE && !get(id).indexed;
                id = get(id).olderOfPeer) {
            oldestNew = id;
        }
        for (int id = oldestNew; id != PooledOperation.NONE; id = get(id).youngerOfPeer) {
            KeyedQueues index = indexOf(get(id));
            if (index != null) {
                index.add(get(id).context, peer.id(), id);
            }
            get(id).indexed = true;
        }
        int id = sendsByContext.first(context, peer.id());
        id = id == KeyedQueues.NONE && !onlySends ? accessesByContext.first(context, peer.id()) : id;
        return id == KeyedQueues.NONE ? null : get(id);
    }

    /** Injects have no context, and neither has an operation that has been disowned. */
    private @Nullable KeyedQueues indexOf(PooledOperation operation) {
        if ((operation.flags & (Flags.RECEIVE | Flags.INJECT | Flags.UNREPORTED)) != 0) {
            return null;
        }
        return operation.is(Flags.SEND) ? sendsByContext : accessesByContext;
    }

    private void unindex(PooledOperation operation, DefaultPeerState peer) {
        KeyedQueues index = indexOf(operation);
        if (index != null) {
            index.remove(operation.context, peer.id(), operation.id);
        }
        operation.indexed = false;
    }

    /** Reports that an operation has failed, and leaves it pending. Its real end is not reported. */
    public void disown(PooledOperation operation, Failure failure) {
        if (operation.is(Flags.RECEIVE)) {
            writer.incoming(
                    operation.flags & ~Flags.REMOTE_DATA,
                    operation.context,
                    0,
                    0,
                    operation.tag,
                    0,
                    operation.peer,
                    failure,
                    0);
        } else {
            writer.outgoing(operation.flags, operation.context, 0, operation.tag, failure);
            unindex(operation, requireNonNull(operation.peer));
            operation.indexed = true; // a search stops at the first that is
        }
        operation.flags |= Flags.SILENT | Flags.UNREPORTED;
    }

    private static boolean isWithRoute(PooledOperation operation) {
        return (operation.flags & Flags.OUTGOING) != 0 && operation.stage != PooledOperation.HELD;
    }

    /** Returns the pending operations in the order of their posts. It searches, and allocates. */
    public List<PooledOperation> pending() {
        List<PooledOperation> pending = new ArrayList<>(size());
        for (PooledOperation operation : all) {
            if (operation != null && operation.isPending()) {
                pending.add(operation);
            }
        }
        pending.sort(Comparator.comparingLong(operation -> operation.sequence));
        return pending;
    }

    /** Returns the oldest of them, for a {@linkplain Monitor#glance glance}. */
    public List<PooledOperation> oldest(int limit) {
        Oldest<PooledOperation> oldest = new Oldest<>(limit);
        for (PooledOperation operation : all) {
            if (operation != null && operation.isPending()) {
                oldest.offer(operation.sequence, operation);
            }
        }
        return oldest.inOrder();
    }

    /** Returns those that go to a peer or are directed at it, in the same order. It looks at no others. */
    public List<PooledOperation> pendingWith(DefaultPeerState peer) {
        List<PooledOperation> pending = new ArrayList<>();
        for (int id = peer.oldestOperation; id != PooledOperation.NONE; id = get(id).youngerOfPeer) {
            pending.add(get(id));
        }
        return pending;
    }

    /** Ends an outgoing operation, well if there is no failure. */
    public void endSend(PooledOperation send, @Nullable Failure failure) {
        StagedCopies.abandon(send.buffers);
        writer.outgoing(send.flags, send.context, send.messageSize, send.tag, failure);
        abandon(send);
    }

    /** Fails every operation that the route to a peer has. */
    public void failSends(DefaultPeerState peer, Failure failure) {
        for (PooledOperation operation : pendingWith(peer)) {
            if (isWithRoute(operation)) {
                endSend(operation, failure);
            }
        }
    }

    /** Takes back an operation without a trace. */
    public void abandon(PooledOperation operation) {
        if (operation.flags == 0) {
            throw new AssertionError("operation " + operation.id + " has ended twice");
        }
        if (operation.oneSided != null) {
            operation.oneSided.clear();
        }
        detach(operation);
        operation.failure = null;
        operation.stage = 0;
        if (operation.buffers.bufferCount() > 0) {
            operation.buffers.clear();
        }

        operation.flags = 0;
        operation.ignore = 0;
        operation.data = 0;
        operation.messageSize = 0;
        operation.dropBuffer();
        free[freeCount++] = operation.id;
    }

    /** Ends a receive. With no failure, its buffers hold as much of the message as fits. */
    public void endReceive(PooledOperation receive, @Nullable DefaultPeerState sender, @Nullable Failure failure) {
        StagedCopies.abandon(receive.buffers); // before a counter can tell anyone that the buffers are free
        long room = receive.is(Flags.PROBE) ? Long.MAX_VALUE : receive.buffers.byteSize();
        long placed = failure == null ? Math.min(receive.messageSize, room) : 0;
        long discarded = failure == null ? receive.messageSize - placed : 0;
        PooledOperation whole = receive.whole;
        writer.incoming(
                receive.flags,
                receive.context,
                placed,
                whole == null ? 0 : receive.memoryOffset,
                receive.tag,
                receive.isUnmatched() ? 0 : receive.data,
                sender,
                discarded > 0 ? truncation(receive) : failure,
                discarded);
        abandon(receive);
        if (whole != null) {
            receive.whole = null;
            letGo(whole);
        }
    }

    private static Failure truncation(Operation receive) {
        return new Failure(
                Errno.ETRUNC,
                "a message of " + receive.messageSize + " bytes was cut to the receive's "
                        + receive.buffers.byteSize());
    }

    /** Ends a multi-receive buffer that takes no more messages, as soon as those that it has taken have landed. */
    public void retire(PooledOperation buffer, @Nullable Failure failure) {
        buffer.stage = 0;
        buffer.failure = failure;
        letGo(buffer);
    }

    private void letGo(PooledOperation buffer) {
        if (--buffer.holds == 0) {
            writer.incoming(Flags.RELEASE, buffer.context, 0, 0, 0, 0, null, buffer.failure, 0);
            abandon(buffer);
        }
    }

    /**
     * Ends every pending operation, for good. The transports have let go of them, and injects are on their way. Each
     * is dropped as it ends, so that the error entries fit in a heap that the operations have filled.
     */
    public void failAll(Failure failure) {
        List<PooledOperation> pending = pending();
        List<PooledOperation> multiReceives = new ArrayList<>();
        for (int i = 0; i < pending.size(); i++) {
            PooledOperation operation = pending.set(i, pending.getLast());
            if (operation.is(Flags.RELEASE)) {
                multiReceives.add(operation);
                continue;
            }
            if (operation.is(Flags.RECEIVE)) {
                endReceive(operation, operation.peer, failure);
            } else if (operation.is(Flags.INJECT)) {
                abandon(operation);
            } else {
                endSend(operation, failure);
            }
            all[operation.id] = null;
        }
        multiReceives.stream().filter(buffer -> buffer.flags != 0).forEach(buffer -> retire(buffer, failure));
    }
}
