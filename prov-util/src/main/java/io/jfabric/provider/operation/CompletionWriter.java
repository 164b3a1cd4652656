package io.jfabric.provider.operation;

import io.jfabric.Counted;
import io.jfabric.Errno;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.completion.DefaultCounter;
import io.jfabric.provider.completion.EntryRing;
import io.jfabric.provider.completion.ErrorEntry;
import io.jfabric.provider.peer.TablePeer;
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
     * Makes a reporter. With {@code reportsStrangers}, what comes from outside the address vector is an error entry.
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

    boolean isTransmitQueueFull() {
        return transmitEntries.isFull();
    }

    boolean isReceiveQueueFull() {
        return receiveEntries.isFull();
    }

    void outgoing(long flags, long context, long byteCount, long tag, @Nullable Failure failure) {
        if (failure != null) {
            fail(transmitEntries, flags, context, 0, 0, tag, 0, null, failure, 0);
        } else if ((flags & Flags.SILENT) == 0) {
            transmitEntries.add(context, flags & Flags.VISIBLE, byteCount, 0, tag, 0, null);
        }
        count(flags, failure == null);
    }

    void incoming(
            long flags,
            long context,
            long byteCount,
            long byteOffset,
            long tag,
            long data,
            @Nullable PeerState sender,
            @Nullable Failure failure,
            long discarded) {
        TablePeer source = sender == null ? null : sender.peer();
        if (failure != null) {
            fail(receiveEntries, flags, context, byteCount, byteOffset, tag, data, sender, failure, discarded);
        } else if (source == null && sender != null && reportsStrangers) {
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
            @Nullable PeerState sender,
            Failure failure,
            long discarded) {
        if ((flags & Flags.UNREPORTED) == 0) {
            entries.add(new ErrorEntry(
                    context,
                    flags & Flags.VISIBLE,
                    byteCount,
                    byteOffset,
                    tag,
                    data,
                    sender == null ? null : sender.peer(),
                    Optional.ofNullable(sender).map(PeerState::address),
                    failure.errno(),
                    failure.message(),
                    discarded));
        }
    }

    void count(long flags, boolean success) {
        for (Tally tally = tallies; tally != null; tally = tally.next()) {
            if ((flags & (tally.kinds() | Flags.UNREPORTED)) == tally.kinds()) {
                tally.counter().count(success);
            }
        }
    }
}
