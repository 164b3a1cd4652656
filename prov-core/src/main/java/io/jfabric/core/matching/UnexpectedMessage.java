package io.jfabric.core.matching;

import io.jfabric.core.Flags;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.credit.DefaultCreditAccount;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.management.OperationStatus;
import io.jfabric.os.monitor.Monitor;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A message that no receive has accepted yet: its bytes in the store, or a rendezvous request of them. Reused. */
public final class UnexpectedMessage {
    final int id;

    long flags;
    long tag;
    long data;
    long size;
    long source;

    /** Its place in the order in which messages have come. */
    long arrival;

    /** The first of its blocks in the store, if it came with its bytes. */
    int payload;

    /** Not 0 once it has been claimed. Its low half is the id. */
    long ticket;

    @Nullable
    DefaultPeerState sender;

    @Nullable
    DefaultCreditAccount account;

    @Nullable
    RendezvousRequest request;

    UnexpectedMessage(int id) {
        this.id = id;
    }

    /** Returns a snapshot, for a {@linkplain Monitor#glance glance}. */
    public OperationStatus status(LongUnaryOperator ageOfArrival) {
        DefaultPeerState from = sender;
        return new OperationStatus(
                OperationStatus.Kind.UNEXPECTED,
                size,
                from == null ? "" : from.toString(),
                from == null ? -1 : from.index(),
                (flags & Flags.TAGGED) != 0,
                tag,
                0,
                0,
                "no receive accepts it",
                ageOfArrival.applyAsLong(arrival));
    }
}
