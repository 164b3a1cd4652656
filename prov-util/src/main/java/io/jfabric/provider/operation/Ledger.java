package io.jfabric.provider.operation;

import io.jfabric.Errno;
import io.jfabric.provider.completion.EntryRing;
import io.jfabric.provider.completion.ErrorEntry;
import io.jfabric.provider.peer.TablePeer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens and ends the operations of one endpoint. Every accepted post ends in {@link #report}, exactly once. */
public final class Ledger {
    private final EntryRing transmitEntries;
    private final EntryRing receiveEntries;
    private Operation[] operations = {};
    private int[] free = {};
    private int freeCount;
    private long nextSequence;

    /** Makes a ledger that reports to these queues. */
    public Ledger(EntryRing transmitEntries, EntryRing receiveEntries) {
        this.transmitEntries = transmitEntries;
        this.receiveEntries = receiveEntries;
    }

    /** Tells whether sends must be refused until completions have been read. */
    public boolean isTransmitQueueFull() {
        return transmitEntries.isFull();
    }

    /** Tells whether receives must be refused, and intake must pause, until completions have been read. */
    public boolean isReceiveQueueFull() {
        return receiveEntries.isFull();
    }

    /** Returns the number of pending operations. */
    public int size() {
        return operations.length - freeCount;
    }

    /** Opens an operation, as yet without buffers. */
    public Operation open(long flags, @Nullable Remote remote, long tag, long context) {
        if (freeCount == 0) {
            grow();
        }
        Operation operation = operations[free[--freeCount]];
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
            remote.operationOpened();
        }
        return operation;
    }

    private void grow() {
        int old = operations.length;
        operations = Arrays.copyOf(operations, Math.max(16, 2 * old));
        free = new int[operations.length];
        for (int id = operations.length - 1; id >= old; id--) {
            operations[id] = new Operation(id);
            free[freeCount++] = id;
        }
    }

    /** Returns the operation with an id that this side has kept. */
    public Operation get(int id) {
        return operations[id];
    }

    /** Returns the pending operation with an id that a peer has sent, or {@code null} if there is none. */
    public @Nullable Operation find(int id) {
        return id >= 0 && id < operations.length && operations[id].flags != 0 ? operations[id] : null;
    }

    /** Returns the pending operations that pass a test, in the order of their posts. It searches, and allocates. */
    public List<Operation> pending(Predicate<Operation> test) {
        return Arrays.stream(operations)
                .filter(operation -> operation.flags != 0 && test.test(operation))
                .sorted(Comparator.comparingLong(operation -> operation.sequence))
                .toList();
    }

    /** Ends a send, well if there is no failure. */
    public void endSend(Operation send, @Nullable Failure failure) {
        report(send.flags, send.context, failure == null ? send.messageSize : 0, send.tag, 0, null, failure, 0);
        close(send);
    }

    /** Ends a send that needed no {@link Operation}, because it ended within its post. */
    public void endSendAtOnce(long flags, long context, long byteCount, long tag, @Nullable Failure failure) {
        report(flags, context, failure == null ? byteCount : 0, tag, 0, null, failure, 0);
    }

    /** Ends a receive. With no failure, its buffers hold as much of the message as fits. */
    public void endReceive(Operation receive, @Nullable Remote sender, @Nullable Failure failure) {
        long placed = failure == null ? Math.min(receive.messageSize, receive.buffers.byteSize()) : 0;
        long discarded = failure == null ? receive.messageSize - placed : 0;
        report(
                receive.flags,
                receive.context,
                placed,
                receive.tag,
                receive.data,
                sender == null ? null : sender.peer(),
                discarded > 0 ? truncation(receive) : failure,
                discarded);
        close(receive);
    }

    private static Failure truncation(Operation receive) {
        return new Failure(
                Errno.ETRUNC,
                "a message of " + receive.messageSize + " bytes was cut to the receive's "
                        + receive.buffers.byteSize());
    }

    /** Ends every pending operation. The transports have let go of them. */
    public void failAll(Failure failure) {
        for (Operation operation : pending(_ -> true)) {
            if (operation.is(Flags.RECEIVE)) {
                endReceive(operation, operation.remote, failure);
            } else {
                endSend(operation, failure);
            }
        }
    }

    private void report(
            long flags,
            long context,
            long byteCount,
            long tag,
            long data,
            @Nullable TablePeer source,
            @Nullable Failure failure,
            long discarded) {
        EntryRing entries = (flags & Flags.RECEIVE) != 0 ? receiveEntries : transmitEntries;
        if (failure != null) {
            entries.add(new ErrorEntry(
                    context, flags, byteCount, tag, data, source, failure.errno(), failure.message(), discarded));
        } else if ((flags & Flags.INJECT) == 0) {
            entries.add(context, flags, byteCount, tag, data, source);
        }
    }

    private void close(Operation operation) {
        if (operation.flags == 0) {
            throw new AssertionError("operation " + operation.id + " has ended twice");
        }
        operation.flags = 0;
        operation.buffers.clear();
        Remote remote = operation.remote;
        if (remote != null) {
            operation.remote = null;
            remote.operationEnded();
        }
        free[freeCount++] = operation.id;
    }
}
