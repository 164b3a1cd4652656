package io.jfabric.core.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.spi.Failure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The receives that have matched a rendezvous request and wait for its bytes, and the messages that they have returned. */
final class Fetches implements AutoCloseable {
    private final OperationPool operations;
    private final KeyedQueues byContext = new KeyedQueues();
    private final Set<ReturnedMessage> returned = new HashSet<>();

    /** What the aborted receives that transports still have are filling. */
    private final Map<PooledOperation, ReturnedMessage> filledBy = new HashMap<>();

    /** The number of such receives. */
    int count;

    Fetches(OperationPool operations) {
        this.operations = operations;
    }

    /** Gives a receive to the request that it has matched. */
    void start(PooledOperation receive, RendezvousRequest request, DefaultPeerState sender, long arrival) {
        count++;
        receive.request = request;
        receive.sender = sender;
        receive.arrival = arrival;
        try {
            if (receive.mayBeAborted()) {
                byContext.add(receive.context, 0, receive.id);
                receive.listed = true;
            }
        } catch (OutOfMemoryError e) {
            // The message has matched, so it must go on. Only abort cannot find its receive.
        }
        request.accept(receive);
    }

    /** Returns the oldest that has a context, or {@code null}. */
    @Nullable
    PooledOperation find(long context) {
        int id = byContext.first(context, 0);
        return id == KeyedQueues.NONE ? null : operations.get(id);
    }

    /** Ends a receive, and returns the message that will never be whole now, if it was filling one. */
    @Nullable
    ReturnedMessage end(PooledOperation receive, @Nullable Failure failure) {
        ReturnedMessage filled = filledBy.isEmpty() ? null : filledBy.remove(receive);
        DefaultPeerState sender = receive.sender;
        unlist(receive);
        count--;
        receive.request = null;
        receive.sender = null;
        operations.endReceive(receive, sender, failure);
        if (filled != null) {
            filled.land(failure);
        }
        return failure == null ? null : filled;
    }

    private void unlist(PooledOperation receive) {
        if (receive.listed) {
            receive.listed = false;
            byContext.remove(receive.context, 0, receive.id);
        }
    }

    /** Fails a receive and takes its buffers out of use, and returns its message; or does nothing, and returns {@code null}. */
    @Nullable
    ReturnedMessage abort(PooledOperation receive, Failure failure) {
        if (receive.request instanceof ReturnedMessage again) {
            again.release();
            var _ = end(receive, failure);
            return again;
        }
        ReturnedMessage message;
        try {
            message = new ReturnedMessage(this, receive);
        } catch (IllegalStateException | WrongThreadException | InternalError | OutOfMemoryError e) {
            return null;
        }
        returned.add(message);
        if (!requireNonNull(receive.request).tryRedirect(message.memory)) {
            free(message);
            return null;
        }
        filledBy.put(receive, message);
        receive.buffers.replaceWith(message.memory);
        unlist(receive);
        operations.disown(receive, failure);
        return message;
    }

    void free(ReturnedMessage message) {
        returned.remove(message);
        message.close();
    }

    /** Returns the memory that returned messages take. */
    long byteCount() {
        return returned.stream().mapToLong(message -> message.memory.byteSize()).sum();
    }

    @Override
    public void close() {
        returned.forEach(ReturnedMessage::close);
    }
}
