package io.jfabric.efa.verbs;

import static java.util.Objects.requireNonNull;

import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The sending half of a queue pair. Requests are gathered, and go to the card in one batch with one doorbell. */
final class SendQueue {
    private final long queue;
    private final int depth;
    private final int inlineSize;
    private final Routine start;
    private final Routine send;
    private final Routine read;
    private final Routine write;
    private final Routine writeWithData;
    private final Routine setDestination;
    private final Routine setInline;
    private final Routine setBuffer;
    private final Routine complete;
    private final List<Request> batch = new ArrayList<>();
    private @Nullable Request[] byId = {};
    private int outstanding;

    SendQueue(long queue, int depth, int inlineSize) {
        this.queue = queue;
        this.depth = depth;
        this.inlineSize = inlineSize;
        start = Routine.at(queue + Abi.IbvQpEx.WR_START);
        send = Routine.at(queue + Abi.IbvQpEx.WR_SEND);
        read = Routine.at(queue + Abi.IbvQpEx.WR_RDMA_READ);
        write = Routine.at(queue + Abi.IbvQpEx.WR_RDMA_WRITE);
        writeWithData = Routine.at(queue + Abi.IbvQpEx.WR_RDMA_WRITE_IMM);
        setDestination = Routine.at(queue + Abi.IbvQpEx.WR_SET_UD_ADDR);
        setInline = Routine.at(queue + Abi.IbvQpEx.WR_SET_INLINE_DATA);
        setBuffer = Routine.at(queue + Abi.IbvQpEx.WR_SET_SGE);
        complete = Routine.at(queue + Abi.IbvQpEx.WR_COMPLETE);
    }

    boolean isIdle() {
        return outstanding == 0;
    }

    boolean hasBatch() {
        return !batch.isEmpty();
    }

    boolean add(Request request) {
        if (outstanding == depth) {
            return false;
        }
        if (request.id >= byId.length) {
            byId = Arrays.copyOf(byId, 2 * request.id + 1);
        }
        byId[request.id] = request;
        outstanding++;
        return batch.add(request);
    }

    /** Returns the request of a completion, which has ended. */
    Request take(long id) {
        outstanding--;
        return requireNonNull(byId[(int) id]);
    }

    /**
     * Posts the batch. If the card will not have it, its requests go to {@code rejected}, and this returns the error.
     */
    int flush(Queue<Request> rejected) {
        start.call(queue);
        for (int i = 0; i < batch.size(); i++) {
            describe(batch.get(i));
        }
        int error = (int) complete.call(queue);
        if (error == OsException.ENOMEM) {
            return 0; // the queue is full after all, and none has been posted
        }
        if (error != 0) {
            outstanding -= batch.size();
            rejected.addAll(batch);
        }
        batch.clear();
        return error;
    }

    private void describe(Request request) {
        Window.set(queue + Abi.IbvQpEx.WR_ID, request.id);
        switch (request.kind) {
            case SEND -> send.call(queue);
            case READ -> read.call(queue, request.remoteKey, request.remoteAddress, 0);
            case WRITE ->
                (request.hasData ? writeWithData : write)
                        .call(queue, request.remoteKey, request.remoteAddress, Integer.toUnsignedLong(request.data));
        }
        Registration local = requireNonNull(request.local);
        if (request.kind == Request.Kind.SEND && request.length <= inlineSize) {
            setInline.call(queue, local.address + request.offset, request.length, 0);
        } else {
            setBuffer.call(
                    queue, Integer.toUnsignedLong(local.localKey), local.address + request.offset, request.length);
        }
        Destinations.Destination to = (Destinations.Destination) requireNonNull(request.path);
        setDestination.call(queue, to.handle(), to.queuePair(), Integer.toUnsignedLong(to.key()));
    }
}
