package io.jfabric.core.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.Statistics;
import io.jfabric.core.Copy;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Inlet;
import io.jfabric.core.PayloadStore;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.credit.DefaultCreditAccount;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.Oldest;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of an endpoint, which all of its transports feed. The {@code flags} of a message are
 * {@link Flags#MESSAGE} or {@link Flags#TAGGED}, with {@link Flags#REMOTE_DATA} if it has data.
 */
public final class Matcher implements AutoCloseable {
    private static final Failure CANCELLED = new Failure(Errno.ECANCELED, "the receive was cancelled");

    private final OperationPool operations;
    private final CompletionWriter writer;
    private final long minMultiReceive;
    private final PostedReceives taggedReceives;
    private final PostedReceives untaggedReceives;
    private final PostedReceives probes;
    private final UnexpectedQueue taggedMessages = new UnexpectedQueue();
    private final UnexpectedQueue untaggedMessages = new UnexpectedQueue();
    private final PayloadStore store = new PayloadStore();
    private final Fetches fetches;
    private long arrivals;
    private long discarded;
    private long vainPeeks;

    /** Makes an empty matcher, which keeps a multi-receive buffer for as long as it has {@code minMultiReceive} bytes. */
    public Matcher(OperationPool operations, CompletionWriter writer, long minMultiReceive) {
        this.writer = writer;
        this.operations = operations;
        this.minMultiReceive = Math.max(1, minMultiReceive);
        taggedReceives = new PostedReceives(operations);
        untaggedReceives = new PostedReceives(operations);
        probes = new PostedReceives(operations);
        fetches = new Fetches(operations);
    }

    /** Returns the number of receives that wait for a message. */
    public int postedCount() {
        return taggedReceives.size() + untaggedReceives.size() + probes.size();
    }

    /** Returns the number of peeks and claims that have found nothing. */
    public long vainPeeks() {
        return vainPeeks;
    }

    /** Adds what is pending, and what waits for a receive, to a snapshot. */
    public void report(Statistics.Builder statistics) {
        statistics
                .pendingOperations(
                        (long) operations.size() - taggedReceives.endedCount() - untaggedReceives.endedCount())
                .unexpectedMessages((long) taggedMessages.size() + untaggedMessages.size())
                .arrivingMessages(fetches.count)
                .discardedMessages(discarded)
                .stagedBytes(store.byteCount() + fetches.byteCount());
    }

    /** Returns the oldest messages that wait for a receive, for a {@linkplain Monitor#glance glance}. */
    public List<UnexpectedMessage> oldestUnexpected(int limit) {
        Oldest<UnexpectedMessage> oldest = new Oldest<>(limit);
        taggedMessages.offerTo(oldest);
        untaggedMessages.offerTo(oldest);
        return oldest.inOrder();
    }

    /** Returns the place that the next message will have in the order of arrivals. */
    public long nextArrival() {
        return arrivals + 1;
    }

    /**
     * The short path of a post: puts a spare receive in line, for the caller to open. It returns {@code null} if there is
     * none, or if a message waits that the receive might accept.
     */
    public @Nullable PooledOperation tryPostSpare(long flags) {
        return messages(flags).isEmpty() ? receives(flags).tryAddSpare() : null;
    }

    /**
     * Returns the oldest message that a new receive would accept, or {@code null}. It also takes the memory that
     * {@link #post} needs, so that a post which runs out does so before it has opened its operation.
     */
    public @Nullable UnexpectedMessage prepare(long flags, long tag, long ignore, @Nullable DefaultPeerState from) {
        receives(flags).reserve();
        UnexpectedQueue waiting = messages(flags);
        if (waiting.isEmpty()) {
            return null;
        }
        writer.reserveReceive();
        return waiting.find(tag, ignore, from);
    }

    /** Gives a new receive the message that {@link #prepare} has found, or leaves it to wait for one. */
    public void post(PooledOperation receive, @Nullable UnexpectedMessage message) {
        if (message == null) {
            receives(receive.flags).add(receive);
        } else if (receive.is(Flags.PROBE)) {
            endProbe(receive, message);
        } else {
            receiveWaiting(receive, message);
        }
    }

    private void endProbe(PooledOperation probe, UnexpectedMessage message) {
        probe.match(message.flags, message.tag, message.data, message.size);
        probe.loadCursor();
        operations.endReceive(probe, message.sender, null);
    }

    private void endProbesFor(UnexpectedMessage message) {
        boolean tagged = (message.flags & Flags.TAGGED) != 0;
        for (PooledOperation probe;
                tagged && (probe = probes.find(message.tag, requireNonNull(message.sender))) != null; ) {
            probes.remove(probe);
            endProbe(probe, message);
        }
    }

    /**
     * Packs the waiting messages that a new multi-receive buffer accepts into it, and leaves the rest of it to wait.
     */
    public void postMulti(PooledOperation buffer) {
        buffer.holds = 1;
        UnexpectedQueue waiting = messages(buffer.flags);
        for (UnexpectedMessage message; (message = waiting.find(buffer.tag, buffer.ignore, buffer.peer)) != null; ) {
            PooledOperation part = carve(buffer, message.size);
            if (part != null) {
                receiveWaiting(part, message);
            }
            if (part == null || buffer.buffers.remaining() < minMultiReceive) {
                operations.retire(buffer, null);
                return;
            }
        }
        receives(buffer.flags).add(buffer);
    }

    /** Returns a receive for the next bytes of a multi-receive buffer, or {@code null} if a new one would do better. */
    private @Nullable PooledOperation carve(PooledOperation buffer, long size) {
        IoCursor room = buffer.buffers;
        if (size > room.remaining() && room.position() > 0) {
            return null;
        }
        long length = Math.min(size, room.remaining());
        PooledOperation part = operations.openPart(buffer, room.currentOffset());
        part.buffers.add(room.currentMemory(), room.currentOffset(), length);
        room.seek(room.position() + length);
        return part;
    }

    private void receiveWaiting(PooledOperation receive, UnexpectedMessage message) {
        receive.match(message.flags, message.tag, message.data, message.size);
        receive.loadCursor();
        RendezvousRequest request = message.request;
        if (request != null) {
            request.unexpected = null;
            DefaultPeerState sender = requireNonNull(message.sender);

            messages(message.flags).remove(message);
            fetches.start(receive, request, sender, message.arrival);
            return;
        }
        DefaultCreditAccount account = message.account;
        Failure failure = null;
        if (account == null) {
            failure =
                    new Failure(Errno.ECONNRESET, message.sender + " has gone, or cancelled its send, since the claim");
        } else {
            failure = readStored(message, receive);
            account.released(CreditAccount.cost((int) message.size));
        }
        operations.endReceive(receive, message.sender, failure);
        messages(message.flags).remove(message);
    }

    private @Nullable Failure readStored(UnexpectedMessage message, PooledOperation receive) {
        try {
            store.read(message.payload, Math.min(message.size, receive.buffers.byteSize()), receive.buffers);
            return null;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return Failures.ofBuffer(e);
        } finally {
            store.free(message.payload);
        }
    }

    /** Returns a sender's short path. */
    public Inlet inletOf(DefaultCreditAccount account) {
        if (account.inlet == null) {
            account.inlet = new DefaultInlet(account, taggedReceives, untaggedReceives, operations, writer);
        }
        return account.inlet;
    }

    /** Takes a message that came with its bytes, for which the account had credit. They are copied before it returns. */
    public void deliver(
            DefaultCreditAccount account, long flags, long tag, long data, MemorySegment bytes, long offset, int size) {
        writer.reserveReceive();
        PooledOperation receive = (PooledOperation) inletOf(account).tryDeliver(flags, tag, data, bytes, offset, size);
        if (receive == null) {
            deliverGenerally(account, flags, tag, data, bytes, offset, size);
        } else {
            writer.received(receive);
        }
    }

    private void deliverGenerally(
            DefaultCreditAccount account, long flags, long tag, long data, MemorySegment bytes, long offset, int size) {
        DefaultPeerState sender = account.sender;
        PooledOperation receive = take(sender, flags, tag, data, size);
        if (receive == null) {
            int payload = store.put(bytes, offset, size);
            UnexpectedMessage message = messages(flags).add(sender, flags, tag, data, size, ++arrivals);
            message.payload = payload;
            message.account = account;
            account.stored(CreditAccount.cost(size));
            endProbesFor(message);
            return;
        }
        operations.endReceive(receive, sender, Failures.ofCopy(Copy.FILL, receive.buffers, bytes, offset, size));
        account.passed(CreditAccount.cost(size));
    }

    /** Takes a message that came without its bytes. The rendezvous request is accepted when a receive matches. */
    public void request(
            DefaultPeerState sender, long flags, long tag, long data, long size, RendezvousRequest request) {
        request(sender, flags, tag, data, size, request, ++arrivals);
    }

    private void request(
            DefaultPeerState sender,
            long flags,
            long tag,
            long data,
            long size,
            RendezvousRequest request,
            long arrival) {
        PooledOperation receive = take(sender, flags, tag, data, size);
        if (receive != null) {
            fetches.start(receive, request, sender, arrival);
            return;
        }
        UnexpectedMessage message = messages(flags).add(sender, flags, tag, data, size, arrival);
        message.request = request;
        request.unexpected = message;
        if (request instanceof ReturnedMessage) {
            messages(flags).sortIn(message);
        }
        endProbesFor(message);
    }

    /** Ends a receive that has accepted a request. */
    public void endFetch(PooledOperation receive, @Nullable Failure failure) {
        ReturnedMessage spoilt = fetches.end(receive, failure);
        if (spoilt != null) {
            withdraw(spoilt);
        }
    }

    /** Fails a receive that waits for the bytes of its message, and gives the message to the next. It tells whether it has. */
    public boolean abort(long context, Failure failure) {
        PooledOperation receive = fetches.find(context);
        if (receive == null) {
            return false;
        }
        DefaultPeerState sender = requireNonNull(receive.sender);
        long flags = receive.flags & (Flags.MESSAGE | Flags.TAGGED | Flags.REMOTE_DATA);
        long tag = receive.tag;
        long data = receive.data;
        long size = receive.messageSize;
        long arrival = receive.arrival;
        ReturnedMessage message = fetches.abort(receive, failure);
        if (message != null) {
            request(sender, flags, tag, data, size, message, arrival);
        }
        return message != null;
    }

    /** Forgets a rendezvous request, if it is still waiting. One that has been claimed stays, to fail its receive. */
    public void withdraw(RendezvousRequest request) {
        UnexpectedMessage message = (UnexpectedMessage) request.unexpected;
        if (message != null) {
            request.unexpected = null;
            message.request = null;
            if (message.ticket == 0) {
                messages(message.flags).remove(message);
            }
        }
    }

    /** Describes the tagged message that a receive would get, if there is one, and on request claims it. */
    public boolean peek(long tag, long ignore, @Nullable DefaultPeerState from, boolean claim, Envelope found) {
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
                    requireNonNull(message.sender).entry(),
                    ticket);
        } else {
            vainPeeks++;
        }
        return message != null;
    }

    /** Throws unless a ticket stands for a claimed message, and makes room for its entry. */
    public void checkClaim(long ticket) {
        var _ = taggedMessages.claimed(ticket);
        writer.reserveReceive();
    }

    /** Gives a new receive a claimed message. */
    public void postClaimed(PooledOperation receive, long ticket) {
        receiveWaiting(receive, taggedMessages.claimed(ticket));
    }

    /** Drops a sender's messages, except those that have been claimed, and tells whether there were any. */
    public boolean discardFrom(DefaultPeerState sender) {
        long before = discarded;
        sender.hold();
        for (UnexpectedQueue waiting : List.of(taggedMessages, untaggedMessages)) {
            for (UnexpectedMessage message; (message = waiting.find(0, -1, sender)) != null; discarded++) {
                receiveWaiting(operations.open(Flags.RECEIVE | Flags.SILENT | Flags.UNREPORTED, null, 0, 0), message);
            }
        }
        sender.release();
        return discarded > before;
    }

    /** Ends a waiting receive that has a context, and tells whether there was one. */
    public boolean cancel(long context) {
        PooledOperation receive = taggedReceives.findByContext(context);
        receive = receive == null ? untaggedReceives.findByContext(context) : receive;
        receive = receive == null ? probes.findByContext(context) : receive;
        if (receive != null) {
            endUnmatched(receive, CANCELLED);
        }
        return receive != null;
    }

    /** Fails the receives that wait for a peer, and that come before some place in the order of the posts. */
    public void failDirectedAt(DefaultPeerState peer, long beforeSequence, Failure failure) {
        for (PooledOperation operation : operations.pendingWith(peer)) {
            if (operation.isUnmatched() && operation.sequence < beforeSequence) {
                endUnmatched(operation, failure);
            }
        }
    }

    private void endUnmatched(PooledOperation receive, @Nullable Failure failure) {
        receives(receive.flags).remove(receive);
        if (receive.is(Flags.RELEASE)) {
            operations.retire(receive, failure);
        } else {
            operations.endReceive(receive, receive.peer, failure);
        }
    }

    /** Returns the receive that gets a message, which waits no more; or {@code null}. */
    private @Nullable PooledOperation take(DefaultPeerState sender, long flags, long tag, long data, long size) {
        PostedReceives posted = receives(flags);
        for (PooledOperation due; (due = posted.find(tag, sender)) != null; ) {
            PooledOperation receive = due;
            if (due.is(Flags.RELEASE)) {
                receive = carve(due, size);
                if (receive == null || due.buffers.remaining() < minMultiReceive) {
                    endUnmatched(due, null);
                }
            } else {
                posted.remove(due);
            }
            if (receive != null) {
                receive.match(flags, tag, data, size);
                receive.loadCursor();
                return receive;
            }
        }
        return null;
    }

    private PostedReceives receives(long flags) {
        return (flags & Flags.PROBE) != 0 ? probes : (flags & Flags.TAGGED) != 0 ? taggedReceives : untaggedReceives;
    }

    private UnexpectedQueue messages(long flags) {
        return (flags & Flags.TAGGED) != 0 ? taggedMessages : untaggedMessages;
    }

    /** Lets go of the receives without ending them, and frees the bytes of the messages that were never received. */
    @Override
    public void close() {
        taggedReceives.clear();
        untaggedReceives.clear();
        probes.clear();
        store.close();
        fetches.close();
    }
}
