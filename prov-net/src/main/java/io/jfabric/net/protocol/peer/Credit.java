package io.jfabric.net.protocol.peer;

import io.jfabric.core.CreditAccount;
import io.jfabric.core.TransportHost;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;

/**
 * The eager credit of one channel, in both directions. A peer without the extension has, and gives, as much as it
 * likes.
 */
public final class Credit {
    /** A rise of less is worth a packet only if the sender could not otherwise inject. */
    private static final long STEP = CreditAccount.BASE - CreditAccount.EAGER_LIMIT;

    public final CreditAccount account;
    private final Channel channel;
    private long spent;
    private long allowed = CreditAccount.BASE;
    private long granted;
    private long told = CreditAccount.BASE;
    private boolean applies;

    Credit(TransportHost host, Channel channel) {
        this.channel = channel;
        account = host.openAccount(channel.peer, this::grant);
    }

    /** Takes what the peer's handshake says. */
    void settle(boolean peerKeepsToIt) {
        applies = peerKeepsToIt;
        allowed = applies ? allowed : Long.MAX_VALUE;
        tellIfDue();
    }

    /** Tells whether a message may be sent unasked. */
    public boolean covers(int size) {
        return spent + CreditAccount.cost(size) <= allowed;
    }

    /** Records such a message. */
    public void spend(int size) {
        spent += CreditAccount.cost(size);
    }

    /** Takes back what a message has cost that never left. */
    public void refund(int size) {
        spent -= CreditAccount.cost(size);
    }

    /** Takes a new limit of the peer's. */
    public void raise(long limit) {
        allowed = Math.max(allowed, limit);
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
