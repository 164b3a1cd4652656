package io.jfabric.net.protocol.peer;

import io.jfabric.core.CreditAccount;
import io.jfabric.core.TransportHost;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;

/**
 * The eager credit that one channel grants. A peer without the extension takes as much as it likes.
 */
public final class CreditGrants {
    /** A rise of less is worth a packet only if the sender could not otherwise inject. */
    private static final long STEP = CreditAccount.BASE - CreditAccount.EAGER_LIMIT;

    public final CreditAccount account;
    private final Channel channel;

    private long granted;
    private long told = CreditAccount.BASE;
    private boolean applies;

    CreditGrants(TransportHost host, Channel channel) {
        this.channel = channel;
        account = host.openAccount(channel.peer, this::grant);
    }

    /** Takes what the peer's handshake says. */
    void settle(boolean peerKeepsToIt) {
        applies = peerKeepsToIt;

        tellIfDue();
    }

    private void grant(long limit) {
        granted = limit;
        tellIfDue();
    }

    /** Tells the peer of a rise. Spending can make one due, as can a grant. */
    public void tellIfDue() {
        if (applies
                && granted > told
                && (granted - told >= STEP || told - account.spent() < CreditAccount.EAGER_LIMIT)) {
            told = granted;
            Header credit = channel.header(PacketType.CREDIT);
            credit.window = told;
            channel.transmitQueue.reply(credit);
        }
    }
}
