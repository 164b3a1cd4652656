package io.jfabric.verbs.card;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.NicBlock;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a connection, and its send queue. Each request has a position, and the card finishes them in that order. So
 * one completion stands for all before it, and most short packets ask for none.
 *
 * <p>While it is calling, a requester only gathers requests, under the switchboard's monitor. The domain's thread posts those when the
 * connection stands. From then on the requester is the endpoint's.
 */
final class Requester extends LinkedQueue.Node {
    /** The places in a send queue that are kept for a probe, and for the exit's read. */
    private static final int RESERVED = 2;

    private static final int UNSIGNALLED = 15;

    // The id of a request is its requester's index, the low bits of the queue pair's generation, and those of its
    // position.
    private static final int INDEX = 40;
    private static final int GENERATION = 20;
    private static final long LOW_BITS = (1 << GENERATION) - 1;

    enum State {
        CALLING,
        OPEN,
        /** A request has failed, and the card flushes those behind it. */
        BROKEN
    }

    final VerbsSession session;
    final int lane;
    final int index;

    /** The store of {@code OPEN} pairs with the endpoint's next read, and hands it the requester. */
    volatile State state = State.CALLING;

    volatile boolean isAskedToYield;

    // Of the call. The switchboard's monitor guards changes.
    int serial;
    long queuePair;
    Notice.Terms terms = Notice.Terms.NONE;
    long calledAt;
    long nextCallAt;

    /** The ticks since the last post. */
    int idleTicks;

    boolean isUsed = true;

    private final SendRequest request;
    private final Beacon beacon;
    private final int inlineSize;
    private final int room;

    /** By position. A probe has no request here, and nor has a packet that has been given back. */
    private final @Nullable WorkRequest[] requests;

    private long firstId;

    /** The first position that has not been finished, and the next that is free. */
    private long head;

    private long tail;

    // The positions after the last request of some kinds.
    private long signalled;
    private long real;
    private long read;
    private long promised;
    private long untaken;

    /** Whether the library has refused a post, for which no completion will come. */
    private boolean hasRefused;

    Requester(
            VerbsSession session, int lane, int index, SendRequest request, Beacon beacon, int depth, int inlineSize) {
        this.session = session;
        this.lane = lane;
        this.index = index;
        this.request = request;
        this.beacon = beacon;
        this.inlineSize = inlineSize;
        room = depth - RESERVED;
        requests = new WorkRequest[Integer.highestOneBit(2 * depth - 1)];
    }

    static int indexIn(long id) {
        return (int) (id >>> INDEX);
    }

    /** Makes this wait for a new queue pair, on which all that has not been finished is posted again. */
    void beginCall(int generation) {
        firstId = (long) index << INDEX | (generation & LOW_BITS) << GENERATION;
        read = head;
        hasRefused = false;
        state = State.CALLING;
    }

    int outstanding() {
        return (int) (tail - head);
    }

    boolean hasRoom() {
        return outstanding() < room;
    }

    /** Tells whether a completion is due that stands for all that has been posted. */
    boolean isTailSignalled() {
        return signalled == tail;
    }

    /** Tells whether it holds more than probes. */
    boolean isSending() {
        return real > head;
    }

    boolean hasPromises() {
        return promised > head;
    }

    boolean hasUntakenPromises() {
        return untaken > head;
    }

    boolean hasRefused() {
        return hasRefused;
    }

    private int slot(long position) {
        return (int) position & (requests.length - 1);
    }

    /** Keeps a request for which there is room, without posting it. */
    void add(WorkRequest next) {
        requests[slot(tail)] = next;
        signalled = note(next);
    }

    private long note(WorkRequest next) {
        real = ++tail;
        promised = next.promised ? tail : promised;
        idleTicks = 0;
        isUsed = true;
        return tail;
    }

    /** Posts a request on an open requester that has room, and tells whether the card has copied it, so that it can be given back at once. */
    boolean post(WorkRequest next, boolean mustSignal) {
        boolean isInline = next.length <= inlineSize && next.kind == Request.Kind.SEND;
        int flags = isInline ? Abi.IBV_SEND_INLINE : 0;
        long position = tail;
        if (!isInline || next.confirmed) {
            add(next);
            submit(request, next, position, flags | Abi.IBV_SEND_SIGNALED);
            return false;
        }
        var _ = note(next);
        untaken = next.promised ? tail : untaken;
        if (mustSignal || position - signalled >= Math.min(UNSIGNALLED, room / 2)) {
            signalled = tail;
            flags |= Abi.IBV_SEND_SIGNALED;
        }
        submit(request, next, position, flags);
        return true;
    }

    /** Sees to it, on an open requester, that a completion is due for all that has been posted, or else for a read of the peer's beacon. */
    boolean probe() {
        boolean posts = head == tail || !isTailSignalled();
        if (posts) {
            submit(request, null, tail, Abi.IBV_SEND_SIGNALED);
            signalled = ++tail;
            idleTicks = 0;
        }
        return posts;
    }

    /** Posts what has been gathered, with the calling thread's own request. None goes inline, since the endpoint may be freeing its packets. */
    void open(SendRequest own) {
        for (long position = head; position < tail; position++) {
            submit(own, requests[slot(position)], position, Abi.IBV_SEND_SIGNALED);
        }
        state = State.OPEN;
    }

    private void submit(SendRequest target, @Nullable WorkRequest next, long position, int flags) {
        int opcode = Abi.IBV_WR_RDMA_READ;
        int fence = 0;
        if (next == null) {
            beacon.describe(target, terms, 0);
        } else {
            Registration local = requireNonNull(next.local);
            target.local(
                    NicBlock.onCard(local.address(), local.remoteKey()) + next.offset, next.length, local.localKey());
            if (next.kind == Request.Kind.SEND) {
                opcode = Abi.IBV_WR_SEND;
            } else if (next.kind == Request.Kind.READ) {
                target.remote(NicBlock.onCard(next.remoteAddress, next.remoteKey), (int) next.remoteKey, 0);
                read = position + 1;
            } else {
                target.remote(
                        NicBlock.onCard(next.remoteAddress, next.remoteKey), (int) next.remoteKey, (int) next.data);
                opcode = next.hasData ? Abi.IBV_WR_RDMA_WRITE_WITH_IMM : Abi.IBV_WR_RDMA_WRITE;
                // A read can fail after the writes behind it have run, and those would then run again.
                fence = read > head ? Abi.IBV_SEND_FENCE : 0;
            }
        }
        hasRefused = hasRefused || !target.post(queuePair, firstId | (position & LOW_BITS), opcode, flags | fence);
    }

    /** Returns the number of requests that are before the one with an id, or -1 if this requester does not wait for that. */
    int countBefore(long id) {
        long count = (id - head) & LOW_BITS;
        return (id & ~LOW_BITS) == firstId && count < outstanding() ? (int) count : -1;
    }

    /** Finishes the oldest position, and returns its request if it has one. */
    @Nullable
    WorkRequest take() {
        WorkRequest oldest = requests[slot(head)];
        if (oldest != null) {
            requests[slot(head)] = null;
        }
        head++;
        return oldest;
    }

    /** Moves out the requests whose buffers have been closed, each of which would break another queue pair. */
    void takeFreed(Queue<WorkRequest> freed) {
        for (long position = head; position < tail; position++) {
            WorkRequest next = requests[slot(position)];
            if (next != null && requireNonNull(next.local).isClosed()) {
                requests[slot(position)] = null;
                freed.add(next);
            }
        }
    }
}
