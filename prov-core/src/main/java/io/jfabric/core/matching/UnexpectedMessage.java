package io.jfabric.core.matching;

import io.jfabric.core.Flags;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.credit.DefaultCreditAccount;
import io.jfabric.core.operation.DefaultPeerState;
import java.util.function.LongFunction;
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

    String describe(LongFunction<String> tags) {
        return "unexpected message of " + size + " bytes from " + (sender == null ? "nobody" : sender.name())
                + ((flags & Flags.TAGGED) != 0 ? ", " + tags.apply(tag) : "");
    }
}
