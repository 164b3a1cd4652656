package io.jfabric.net.protocol.access;

import io.jfabric.core.Verdict;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.LocalSide;

/** Tells an initiator that its access has been refused, if it can be told, and otherwise the log. */
final class Refusals {
    private final LocalSide local;
    private long untold;

    Refusals(LocalSide local) {
        this.local = local;
    }

    void refuse(Channel channel, boolean understands, int peersId, Verdict verdict) {
        if (understands) {
            channel.refuse(peersId, verdict);
        } else if (Long.bitCount(++untold) == 1) {
            local.warn(
                    "refused an access of " + channel.peer + ", which is not told (" + untold + " so far): " + verdict);
        }
    }
}
