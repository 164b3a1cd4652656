package io.jfabric.efa.card;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import io.jfabric.verbs.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One endpoint's share of the sending half of a queue pair. Requests are gathered, and go to the card in one batch with one doorbell. */
final class SendQueue {
    /** The id of a request that says that the endpoint has closed. The others have their number above the place. */
    private static final long NOTICE = 1L << 61;

    private final long queue;
    private final int place;
    private final MemorySegment notice = Arena.ofAuto().allocate(Seat.NOTICE_BYTES, Integer.BYTES);
    private final int depth;
    private final int inlineSize;
    private final Routine start;
    private final Routine send;
    private final Routine sendWithData;
    private final Routine read;
    private final Routine write;
    private final Routine writeWithData;
    private final Routine setDestination;
    private final Routine setInline;
    private final Routine setBuffer;
    private final Routine complete;
    private final List<WorkRequest> batch;
    private @Nullable WorkRequest[] byId = {};
    private int outstanding;

    SendQueue(long queue, int depth, int inlineSize, int place) {
        this.place = place;
        this.queue = queue;
        this.depth = depth;
        batch = new ArrayList<>(depth); // so that adding to it cannot fail
        this.inlineSize = inlineSize;
        start = Routine.at(queue + Abi.IbvQpEx.WR_START);
        send = Routine.at(queue + Abi.IbvQpEx.WR_SEND);
        sendWithData = Routine.at(queue + Abi.IbvQpEx.WR_SEND_IMM);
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

    boolean add(WorkRequest request) {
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

    /** Returns the request of a completion, which has ended; or {@code null} for a notice. */
    @Nullable
    WorkRequest take(long id) {
        outstanding--;
        return (id & NOTICE) != 0 ? null : byId[(int) (id >>> 1)];
    }

    /** Tells a peer, if there is room, that the endpoint with a connection id has closed. */
    void sayClosed(Destination to, int connectionId) {
        if (outstanding < depth) {
            notice.set(JAVA_INT, Integer.BYTES, connectionId);
            start.call(queue);
            Window.set(queue + Abi.IbvQpEx.WR_ID, NOTICE | place);
            sendWithData.call(queue, Seat.placeOf(to.identity.connectionId()), 0, 0);
            setInline.call(queue, notice.address(), Seat.NOTICE_BYTES, 0);
            address(to);
            outstanding += (int) complete.call(queue) == 0 ? 1 : 0;
        }
    }

    /**
     * Posts the batch. If the card will not have it, its requests go to {@code rejected}, and this returns the error.
     */
    int flush(Queue<WorkRequest> rejected) {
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

    private void describe(WorkRequest request) {
        Destination to = (Destination) requireNonNull(request.path);
        int peer = to.identity.connectionId();
        Window.set(queue + Abi.IbvQpEx.WR_ID, (long) request.id << 1 | place);
        switch (request.kind) {
            case SEND -> (Seat.isShared(peer) ? sendWithData : send).call(queue, Seat.placeOf(peer), 0, 0);
            case READ -> read.call(queue, request.remoteKey, request.remoteAddress, 0);
            case WRITE ->
                (request.hasData ? writeWithData : write)
                        .call(queue, request.remoteKey, request.remoteAddress, request.data);
        }
        Registration local = requireNonNull(request.local);
        if (request.kind == Request.Kind.SEND && request.length <= inlineSize) {
            setInline.call(queue, local.address() + request.offset, request.length, 0);
        } else {
            setBuffer.call(
                    queue, Integer.toUnsignedLong(local.localKey()), local.address() + request.offset, request.length);
        }
        address(to);
    }

    private void address(Destination to) {
        setDestination.call(
                queue,
                requireNonNull(to.handle).pointer,
                to.identity.queuePair(),
                Seat.keyOf(to.identity.connectionId()));
    }
}
