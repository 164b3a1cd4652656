package io.jfabric.provider.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.provider.credit.CreditAccount;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.operation.Failure;
import io.jfabric.provider.operation.Flags;
import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of an endpoint, which all of its transports feed. The {@code flags} of a message are
 * {@link Flags#MESSAGE} or {@link Flags#TAGGED}, with {@link Flags#REMOTE_DATA} if it has data.
 */
public final class Inbox implements AutoCloseable {
    /** The {@link Operation#stage} of a receive that waits for a message. */
    private static final int POSTED = -1;

    private final Ledger ledger;
    private final PostedReceives taggedReceives;
    private final PostedReceives untaggedReceives;
    private final WaitingMessages taggedMessages = new WaitingMessages();
    private final WaitingMessages untaggedMessages = new WaitingMessages();
    private final PayloadStore store = new PayloadStore();

    /** Makes an empty inbox. */
    public Inbox(Ledger ledger) {
        this.ledger = ledger;
        taggedReceives = new PostedReceives(ledger);
        untaggedReceives = new PostedReceives(ledger);
    }

    /** Returns the number of receives that wait for a message. */
    public int postedCount() {
        return taggedReceives.size() + untaggedReceives.size();
    }

    /** Gives a new receive the oldest message that it accepts, or leaves it to wait for one. */
    public void post(Operation receive) {
        WaitingMessage message = messages(receive.flags).find(receive);
        if (message != null) {
            receiveWaiting(receive, message);
            return;
        }
        receive.stage = POSTED;
        receives(receive.flags).add(receive);

        if (receive.remote != null) {
            receive.remote.route().watch();
        }
    }

    private void receiveWaiting(Operation receive, WaitingMessage message) {
        describe(receive, message.flags, message.tag, message.data, message.size);
        Announcement announcement = message.announcement;
        if (announcement != null) {
            withdraw(announcement);
            announcement.accept(receive);
            return;
        }
        Failure failure = null;
        try {
            store.read(message.payload, Math.min(message.size, receive.buffers.byteSize()), receive.buffers);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            failure = Failure.ofBuffer(e);
        }
        ledger.endReceive(receive, message.sender, failure);
        store.free(message.payload);
        requireNonNull(message.account).released(CreditBudget.cost((int) message.size));
        messages(message.flags).remove(message);
    }

    /** Takes a message that came with its bytes, for which the account had credit. They are copied before it returns. */
    public void deliver(
            Remote sender,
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
            WaitingMessage message = messages(flags).add(sender, flags, tag, data, size);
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
        ledger.endReceive(receive, sender, failure);
        account.passed(CreditBudget.cost(size));
    }

    /** Takes a message that came without its bytes. The announcement is accepted when a receive matches. */
    public void announce(Remote sender, long flags, long tag, long data, long size, Announcement announcement) {
        Operation receive = take(sender, flags, tag, data, size);
        if (receive != null) {
            announcement.accept(receive);
            return;
        }
        WaitingMessage message = messages(flags).add(sender, flags, tag, data, size);
        message.announcement = announcement;
        announcement.waiting = message;
    }

    /** Forgets an announced message, if it is still waiting. */
    public void withdraw(Announcement announcement) {
        WaitingMessage message = announcement.waiting;
        if (message != null) {
            announcement.waiting = null;
            messages(message.flags).remove(message);
        }
    }

    /** Fails the receives that wait for a remote, all of whose messages the transport has handed over. */
    public void failDirectedAt(Remote remote, Failure failure) {
        if (!remote.hasOperations()) {
            return;
        }
        for (Operation receive : ledger.pending(candidate -> candidate.remote == remote && candidate.stage == POSTED)) {
            receives(receive.flags).remove(receive);

            ledger.endReceive(receive, remote, failure);
        }
    }

    private @Nullable Operation take(Remote sender, long flags, long tag, long data, long size) {
        Operation receive = receives(flags).take(tag, sender);
        if (receive != null) {

            describe(receive, flags, tag, data, size);
        }
        return receive;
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

    private WaitingMessages messages(long flags) {
        return (flags & Flags.TAGGED) != 0 ? taggedMessages : untaggedMessages;
    }

    /** Frees the bytes of the messages that were never received. */
    @Override
    public void close() {
        store.close();
    }
}
