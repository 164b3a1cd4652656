package io.jfabric.provider.operation;

import io.jfabric.Errno;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens and ends the operations of one endpoint. Every accepted post ends in the {@link CompletionWriter}, exactly once. */
public final class OperationPool {
    /** Where the transports count their traffic. */
    public final Meters meters = new Meters();

    private final CompletionWriter writer;
    private Operation[] all = {};
    private int[] free = {};
    private int freeCount;
    private long nextSequence;

    /** Makes an empty operation pool. */
    public OperationPool(CompletionWriter writer) {
        this.writer = writer;
    }

    /** Tells whether sends must be refused until completions have been read. */
    public boolean isTransmitQueueFull() {
        return writer.isTransmitQueueFull();
    }

    /** Tells whether receives must be refused, and intake must pause, until completions have been read. */
    public boolean isReceiveQueueFull() {
        return writer.isReceiveQueueFull();
    }

    /** Returns the number of pending operations. */
    public int size() {
        return all.length - freeCount;
    }

    /** Opens an operation, as yet without buffers. */
    public Operation open(long flags, @Nullable PeerState remote, long tag, long context) {
        if (freeCount == 0) {
            grow();
        }
        Operation operation = all[free[--freeCount]];
        operation.flags = flags;
        operation.context = context;
        operation.tag = tag;
        operation.ignore = 0;
        operation.data = 0;
        operation.messageSize = 0;
        operation.stage = 0;
        operation.sequence = nextSequence++;
        if (remote != null) {
            operation.remote = remote;
            remote.countOperation(flags, 1);
        }
        return operation;
    }

    /** Opens the receive of one message in a multi-receive buffer, at an offset in that buffer's memory. */
    public Operation openPart(Operation buffer, long placement) {
        Operation part = open(buffer.flags & ~Flags.RELEASE, null, 0, buffer.context);
        part.whole = buffer;
        part.placement = placement;
        buffer.holds++;
        return part;
    }

    private void grow() {
        int old = all.length;
        all = Arrays.copyOf(all, Math.max(16, 2 * old));
        free = new int[all.length];
        for (int id = all.length - 1; id >= old; id--) {
            all[id] = new Operation(id);
            free[freeCount++] = id;
        }
    }

    /** Returns the operation with an id that this side has kept. */
    public Operation get(int id) {
        return all[id];
    }

    /** Returns the pending operation with an id that a peer has sent, or {@code null} if there is none. */
    public @Nullable Operation find(int id) {
        return id >= 0 && id < all.length && all[id].flags != 0 ? all[id] : null;
    }

    /** Returns the pending operations that pass a test, in the order of their posts. It searches, and allocates. */
    public List<Operation> pending(Predicate<Operation> test) {
        return Arrays.stream(all)
                .filter(operation -> operation.flags != 0 && test.test(operation))
                .sorted(Comparator.comparingLong(operation -> operation.sequence))
                .toList();
    }

    /** Ends an outgoing operation, well if there is no failure. */
    public void endSend(Operation send, @Nullable Failure failure) {
        writer.outgoing(send.flags, send.context, send.messageSize, send.tag, failure);
        abandon(send);
    }

    /** Ends one that needed no {@link Operation}, because it ended within its post. */
    public void endSendAtOnce(long flags, long context, long byteCount, long tag, @Nullable Failure failure) {
        writer.outgoing(flags, context, byteCount, tag, failure);
    }

    /** Counts in an inject that a transport keeps track of itself. Closing the endpoint forgets it. */
    public void openInject(PeerState remote, long flags) {
        remote.countOperation(flags, 1);
    }

    /** Ends such an inject. The transport still holds its peer. */
    public void endInject(PeerState remote, long flags, @Nullable Failure failure) {
        remote.countOperation(flags, -1);
        writer.outgoing(flags, 0, 0, 0, failure);
    }

    /** Takes back an outgoing operation whose post is refused after all. */
    public void abandon(Operation operation) {
        if ((operation.flags & Flags.ACCESS) != 0) {
            operation.oneSided().clear();
        }
        operation.failure = null;
        close(operation);
    }

    /** Ends a receive. With no failure, its buffers hold as much of the message as fits. */
    public void endReceive(Operation receive, @Nullable PeerState sender, @Nullable Failure failure) {
        long placed = failure == null ? Math.min(receive.messageSize, receive.buffers.byteSize()) : 0;
        long discarded = failure == null ? receive.messageSize - placed : 0;
        Operation whole = receive.whole;
        writer.incoming(
                receive.flags,
                receive.context,
                placed,
                whole == null ? 0 : receive.placement,
                receive.tag,
                receive.data,
                sender,
                discarded > 0 ? truncation(receive) : failure,
                discarded);
        close(receive);
        if (whole != null) {
            receive.whole = null;
            letGo(whole);
        }
    }

    /** Ends a multi-receive buffer that takes no more messages, as soon as those that it has taken have landed. */
    public void retire(Operation buffer, @Nullable Failure failure) {
        buffer.failure = failure;
        letGo(buffer);
    }

    private void letGo(Operation buffer) {
        if (--buffer.holds == 0) {
            writer.incoming(Flags.RELEASE, buffer.context, 0, 0, 0, 0, null, buffer.failure, 0);
            abandon(buffer);
        }
    }

    /** Ends a peer's access, which has the initiator's flags. Only a write with data that went well makes an entry. */
    public void endServed(long flags, long byteCount, long data, PeerState initiator, boolean success) {
        long served = (flags & Flags.READ) != 0 ? Flags.REMOTE_READ : Flags.REMOTE_WRITE;
        if (success && (flags & Flags.REMOTE_DATA) != 0) {
            writer.incoming(served | Flags.RMA | Flags.REMOTE_DATA, 0, byteCount, 0, 0, data, initiator, null, 0);
        } else {
            writer.count(served, success);
        }
    }

    private static Failure truncation(Operation receive) {
        return new Failure(
                Errno.ETRUNC,
                "a message of " + receive.messageSize + " bytes was cut to the receive's "
                        + receive.buffers.byteSize());
    }

    /** Ends every pending operation. The transports have let go of them, and injects are on their way. */
    public void failAll(Failure failure) {
        for (Operation operation : pending(candidate -> !candidate.is(Flags.RELEASE))) {
            if (operation.is(Flags.RECEIVE)) {
                endReceive(operation, operation.remote, failure);
            } else if (operation.is(Flags.INJECT)) {
                abandon(operation);
            } else {
                endSend(operation, failure);
            }
        }
        pending(_ -> true).forEach(buffer -> retire(buffer, failure));
    }

    private void close(Operation operation) {
        if (operation.flags == 0) {
            throw new AssertionError("operation " + operation.id + " has ended twice");
        }
        PeerState remote = operation.remote;
        if (remote != null) {
            operation.remote = null;
            remote.countOperation(operation.flags, -1);
            remote.forgetIfUnused();
        }
        operation.flags = 0;
        operation.buffers.clear();
        free[freeCount++] = operation.id;
    }
}
