package io.jfabric.provider.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.Statistics;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import io.jfabric.provider.PayloadStore;
import io.jfabric.provider.RendezvousRequest;
import io.jfabric.provider.credit.CreditAccount;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of an endpoint, which all of its transports feed. The {@code flags} of a message are
 * {@link Flags#MESSAGE} or {@link Flags#TAGGED}, with {@link Flags#REMOTE_DATA} if it has data.
 */
public final class Matcher implements AutoCloseable {
    private static final Failure CANCELLED = new Failure(Errno.ECANCELED, "the receive was cancelled");

    private final OperationPool operations;
    private final long minMultiReceive;
    private final PostedReceives taggedReceives;
    private final PostedReceives untaggedReceives;
    private final UnexpectedQueue taggedMessages = new UnexpectedQueue();
    private final UnexpectedQueue untaggedMessages = new UnexpectedQueue();
    private final PayloadStore store = new PayloadStore();

    /** Makes an empty matcher, which keeps a multi-receive buffer for as long as it has {@code minMultiReceive} bytes. */
    public Matcher(OperationPool operations, long minMultiReceive) {
        this.operations = operations;
        this.minMultiReceive = Math.max(1, minMultiReceive);
        taggedReceives = new PostedReceives(operations);
        untaggedReceives = new PostedReceives(operations);
    }

    /** Returns the number of receives that wait for a message. */
    public int postedCount() {
        return taggedReceives.size() + untaggedReceives.size();
    }

    /** Tells whether a receive still waits for a message. */
    public static boolean isUnmatched(Operation receive) {
        return PostedReceives.holds(receive);
    }

    /** Adds what waits for a receive to a snapshot. */
    public void report(Statistics.Builder statistics) {
        statistics
                .unexpectedMessages((long) taggedMessages.size() + untaggedMessages.size())
                .stagedBytes(store.byteCount());
    }

    /** Returns the messages that wait for a receive, as objects that describe themselves until the next change. */
    public List<?> unexpected() {
        return Stream.concat(untaggedMessages.inOrder().stream(), taggedMessages.inOrder().stream())
                .toList();
    }

    /** Gives a new receive the oldest message that it accepts, or leaves it to wait for one. */
    public void post(Operation receive) {
        UnexpectedMessage message = messages(receive.flags).find(receive.tag, receive.ignore, receive.remote);
        if (message != null) {
            receiveWaiting(receive, message);
        } else {
            enlist(receive);
        }
    }

    /**
     * Packs the waiting messages that a new multi-receive buffer accepts into it, and leaves the rest of it to wait.
     */
    public void postMulti(Operation buffer) {
        buffer.holds = 1;
        UnexpectedQueue waiting = messages(buffer.flags);
        for (UnexpectedMessage message; (message = waiting.find(buffer.tag, buffer.ignore, buffer.remote)) != null; ) {
            Operation part = carve(buffer, message.size);
            if (part != null) {
                receiveWaiting(part, message);
            }
            if (part == null || buffer.buffers.remaining() < minMultiReceive) {
                operations.retire(buffer, null);
                return;
            }
        }
        enlist(buffer);
    }

    private void enlist(Operation receive) {
        receives(receive.flags).add(receive);
        if (receive.remote != null) {
            receive.remote.route().watch();
        }
    }

    /** Returns a receive for the next bytes of a multi-receive buffer, or {@code null} if a new one would do better. */
    private @Nullable Operation carve(Operation buffer, long size) {
        IoCursor room = buffer.buffers;
        if (size > room.remaining() && room.position() > 0) {
            return null;
        }
        long length = Math.min(size, room.remaining());
        Operation part = operations.openPart(buffer, room.currentOffset());
        part.buffers.add(room.currentMemory(), room.currentOffset(), length);
        room.seek(room.position() + length);
        return part;
    }

    private void receiveWaiting(Operation receive, UnexpectedMessage message) {
        describe(receive, message.flags, message.tag, message.data, message.size);
        RendezvousRequest request = message.request;
        if (request != null) {
            request.waiting = null;
            messages(message.flags).remove(message);
            request.accept(receive);
            return;
        }
        CreditAccount account = message.account;
        Failure failure = null;
        if (account == null) {
            failure = new Failure(Errno.ECONNRESET, message.sender + " has gone since its message was claimed");
        } else {
            failure = readStored(message, receive);
            account.released(CreditBudget.cost((int) message.size));
        }
        operations.endReceive(receive, message.sender, failure);
        messages(message.flags).remove(message);
    }

    private @Nullable Failure readStored(UnexpectedMessage message, Operation receive) {
        try {
            store.read(message.payload, Math.min(message.size, receive.buffers.byteSize()), receive.buffers);
            return null;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return Failure.ofBuffer(e);
        } finally {
            store.free(message.payload);
        }
    }

    /**
     * Takes a message that came with its bytes, for which the account had credit. They are copied before it returns.
     */
    public void deliver(
            PeerState sender,
            CreditAccount account,
            long flags,
            long tag,
            long data,
            MemorySegment bytes,
            long offset,
            int size) {
        Operation receive = take(sender, flags, tag, data, size);
        if (receive == null) {
            int payload = store.put(bytes, offset, size);
            UnexpectedMessage message = messages(flags).add(sender, flags, tag, data, size);
            message.payload = payload;
            message.account = account;
            account.stored(CreditBudget.cost(size));
            return;
        }
        Failure failure = null;
        try {
            receive.buffers.fill(bytes, offset, size);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            failure = Failure.ofBuffer(e);
        }
        operations.endReceive(receive, sender, failure);
        account.passed(CreditBudget.cost(size));
    }

    /** Takes a message that came without its bytes. The rendezvous request is accepted when a receive matches. */
    public void announce(PeerState sender, long flags, long tag, long data, long size, RendezvousRequest request) {
        Operation receive = take(sender, flags, tag, data, size);
        if (receive != null) {
            request.accept(receive);
            return;
        }
        UnexpectedMessage message = messages(flags).add(sender, flags, tag, data, size);
        message.request = request;
        request.waiting = message;
    }

    /** Forgets a rendezvous message, if it is still waiting. One that has been claimed stays, to fail its receive. */
    public void withdraw(RendezvousRequest request) {
        UnexpectedMessage message = request.waiting;
        if (message != null) {
            request.waiting = null;
            message.request = null;
            if (message.ticket == 0) {
                messages(message.flags).remove(message);
            }
        }
    }

    /** Describes the tagged message that a receive would get, if there is one, and on request claims it. */
    public boolean peek(long tag, long ignore, @Nullable PeerState from, boolean claim, Envelope found) {
        if (taggedMessages.isClaim(found.ticket())) {
            throw new IllegalArgumentException(
                    "the envelope holds a claim: receive or discard that first, or it would be lost");
        }
        UnexpectedMessage message = taggedMessages.find(tag, ignore, from);
        if (message != null) {
            long ticket = claim ? taggedMessages.claim(message) : 0;
            boolean hasData = (message.flags & Flags.REMOTE_DATA) != 0;
            found.set(
                    message.size,
                    message.tag,
                    message.data,
                    hasData,
                    requireNonNull(message.sender).peer(),
                    ticket);
        }
        return message != null;
    }

    /** Throws unless a ticket stands for a claimed message. */
    public void checkClaim(long ticket) {
        var _ = taggedMessages.claimed(ticket);
    }

    /** Gives a new receive a claimed message. */
    public void postClaimed(Operation receive, long ticket) {
        receiveWaiting(receive, taggedMessages.claimed(ticket));
    }

    /** Ends a waiting receive that has a context, and tells whether there was one. */
    public boolean cancel(long context) {
        Operation receive = taggedReceives.findByContext(context);
        receive = receive == null ? untaggedReceives.findByContext(context) : receive;
        if (receive != null) {
            endUnmatched(receive, CANCELLED);
        }
        return receive != null;
    }

    /** Fails the receives that wait for a peer, all of whose messages the transport has handed over. */
    public void failDirectedAt(PeerState remote, Failure failure) {
        if (remote.hasOperations()) {
            operations
                    .pending(candidate -> candidate.remote == remote && PostedReceives.holds(candidate))
                    .forEach(receive -> endUnmatched(receive, failure));
        }
    }

    private void endUnmatched(Operation receive, @Nullable Failure failure) {
        receives(receive.flags).remove(receive);
        if (receive.is(Flags.RELEASE)) {
            operations.retire(receive, failure);
        } else {
            operations.endReceive(receive, receive.remote, failure);
        }
    }

    private @Nullable Operation take(PeerState sender, long flags, long tag, long data, long size) {
        Operation receive = receives(flags).take(tag, sender);
        if (receive != null && receive.is(Flags.RELEASE)) {
            return takePart(receive, sender, flags, tag, data, size);
        }
        if (receive != null) {
            describe(receive, flags, tag, data, size);
        }
        return receive;
    }

    private @Nullable Operation takePart(
            Operation buffer, PeerState sender, long flags, long tag, long data, long size) {
        Operation part = carve(buffer, size);
        if (part == null || buffer.buffers.remaining() < minMultiReceive) {
            endUnmatched(buffer, null);
        }
        if (part == null) {
            return take(sender, flags, tag, data, size);
        }
        describe(part, flags, tag, data, size);
        return part;
    }

    private static void describe(Operation receive, long flags, long tag, long data, long size) {
        receive.stage = 0;
        receive.flags |= flags;
        receive.tag = tag;
        receive.data = data;
        receive.messageSize = size;
    }

    private PostedReceives receives(long flags) {
        return (flags & Flags.TAGGED) != 0 ? taggedReceives : untaggedReceives;
    }

    private UnexpectedQueue messages(long flags) {
        return (flags & Flags.TAGGED) != 0 ? taggedMessages : untaggedMessages;
    }

    /** Frees the bytes of the messages that were never received. */
    @Override
    public void close() {
        store.close();
    }
}
