package io.jfabric.core.operation;

import io.jfabric.CompletionFlag;
import io.jfabric.Counted;
import io.jfabric.Errno;
import io.jfabric.core.Flags;
import io.jfabric.core.Incidents;
import io.jfabric.core.completion.DefaultCounter;
import io.jfabric.core.completion.EntryRing;
import io.jfabric.core.completion.ErrorEntry;
import io.jfabric.core.peer.TablePeer;
import io.jfabric.spi.Failure;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one place where an ended operation becomes its queue entry and its count. */
public final class CompletionWriter {
    /** An immutable list of the counters, each with the {@link Flags} of what it counts. */
    private record Tally(
            long kinds, DefaultCounter counter, @Nullable Tally next) {}

    private final EntryRing transmitEntries;
    private final EntryRing receiveEntries;
    private final @Nullable Tally tallies;
    private final boolean reportsStrangers;

    /**
     * Makes a writer. With {@code reportsStrangers}, what comes from outside the address vector is an error entry.
     */
    public CompletionWriter(
            EntryRing transmitEntries,
            EntryRing receiveEntries,
            Map<Counted, DefaultCounter> counters,
            boolean reportsStrangers) {
        this.transmitEntries = transmitEntries;
        this.receiveEntries = receiveEntries;
        this.reportsStrangers = reportsStrangers;
        Tally list = null;
        for (Map.Entry<Counted, DefaultCounter> bound : counters.entrySet()) {
            list = new Tally(Flags.of(bound.getKey()), bound.getValue(), list);
        }
        tallies = list;
    }

    /** Tells whether sends must be refused until completions have been read. */
    public boolean isTransmitQueueFull() {
        return transmitEntries.isFull();
    }

    /** Tells whether receives must be refused, and intake must pause, until completions have been read. */
    public boolean isReceiveQueueFull() {
        return receiveEntries.isFull();
    }

    /**
     * Tells whether an outgoing operation may be posted. If it ends well within its post, its entry then needs no
     * memory, so a post that has had its effect cannot throw.
     */
    public boolean canTransmit(long flags) {
        return (flags & Flags.SILENT) != 0 ? !transmitEntries.isFull() : transmitEntries.tryReserve();
    }

    /** Makes room for the entry of a receive that is about to take a message. */
    public void reserveReceive() {
        receiveEntries.reserve();
    }

    /** Tells whether a success from a sender with this entry in the address vector, or with none, is reported as one. */
    public boolean acceptsSource(@Nullable TablePeer source) {
        return source != null || !reportsStrangers;
    }

    /** Reports a send, read, write or atomic. */
    public void outgoing(long flags, long context, long byteCount, long tag, @Nullable Failure failure) {
        if (failure != null) {
            fail(transmitEntries, flags, context, 0, 0, tag, 0, null, failure, 0);
        } else if ((flags & Flags.SILENT) == 0) {
            transmitEntries.add(context, flags & Flags.VISIBLE, byteCount, 0, tag, 0, null);
        }
        count(flags, failure == null);
    }

    /** Reports that sends to a peer, which have completed, may not have arrived. */
    public void lostSends(DefaultPeerState peer, Failure failure) {
        fail(transmitEntries, Flags.SEND | Flags.INJECT, 0, 0, 0, 0, 0, peer, failure, 0);
        count(Flags.SEND, false);
    }

    /** Reports that a peer has gone. */
    public void departure(DefaultPeerState peer, Failure cause) {
        fail(receiveEntries, CompletionFlag.DEPARTURE.bit(), 0, 0, 0, 0, 0, peer, cause, 0);
    }

    /** Reports a peer's access, which has the initiator's flags. Only a write with data that went well makes an entry. */
    public void served(long flags, long byteCount, long data, DefaultPeerState initiator, boolean success) {
        long served = (flags & Flags.READ) != 0 ? Flags.REMOTE_READ : Flags.REMOTE_WRITE;
        if (success && (flags & Flags.REMOTE_DATA) != 0) {
            incoming(served | Flags.RMA | Flags.REMOTE_DATA, 0, byteCount, 0, 0, data, initiator, null, 0);
        } else {
            count(served, success);
        }
    }

    /** Writes the entry of a receive that is its own completion, for a handler that is not there yet. */
    public void received(PooledOperation receive) {
        receiveEntries.add(
                receive.context, receive.flags(), receive.messageSize, 0, receive.tag, receive.data, receive.source);
        receive.makeSpare();
    }

    void incoming(
            long flags,
            long context,
            long byteCount,
            long byteOffset,
            long tag,
            long data,
            @Nullable DefaultPeerState sender,
            @Nullable Failure failure,
            long discarded) {
        TablePeer source = sender == null ? null : sender.entry();
        if (failure != null) {
            fail(receiveEntries, flags, context, byteCount, byteOffset, tag, data, sender, failure, discarded);
        } else if (sender != null && !acceptsSource(source)) {
            Failure stranger =
                    new Failure(Errno.EADDRNOTAVAIL, "the sender, " + sender + ", is not in the address vector");
            fail(receiveEntries, flags, context, byteCount, byteOffset, tag, data, sender, stranger, 0);
        } else if ((flags & Flags.SILENT) == 0) {
            receiveEntries.add(context, flags & Flags.VISIBLE, byteCount, byteOffset, tag, data, source);
        }
        count(flags, failure == null);
    }

    private static void fail(
            EntryRing entries,
            long flags,
            long context,
            long byteCount,
            long byteOffset,
            long tag,
            long data,
            @Nullable DefaultPeerState sender,
            Failure failure,
            long discarded) {
        if ((flags & Flags.UNREPORTED) == 0) {
            ErrorEntry error = new ErrorEntry(
                    context,
                    flags & Flags.VISIBLE,
                    byteCount,
                    byteOffset,
                    tag,
                    data,
                    sender == null ? null : sender.entry(),
                    sender == null ? Optional.empty() : Optional.of(sender.address()),
                    failure.errno(),
                    failure.message(),
                    discarded);
            entries.add(error);
            Incidents.operationFailed(error);
        }
    }

    /** Counts an operation that has ended. */
    public void count(long flags, boolean success) {
        for (Tally tally = tallies; tally != null; tally = tally.next()) {
            if ((flags & (tally.kinds() | Flags.UNREPORTED | Flags.PROBE)) == tally.kinds()) {
                tally.counter().count(success);
            }
        }
    }

    /** Counts some operations that have gone well. */
    public void countSuccesses(long flags, int count) {
        for (int i = 0; tallies != null && i < count; i++) {
            count(flags, true);
        }
    }
}
