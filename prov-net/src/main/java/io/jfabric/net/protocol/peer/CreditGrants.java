package io.jfabric.net.protocol.peer;

import io.jfabric.core.CreditAccount;
import io.jfabric.core.TransportHost;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;

/**
 * The eager credit that one channel grants. A peer without the extension takes as much as it likes.
 */
public final class CreditGrants {

    /** The least rise that is worth a packet behind a message. */
    private static final long STEP = 128 << 10;

    public final CreditAccount account;
    private final Channel channel;
    private final Transmitter transmitter;

    private long granted;
    private long told = CreditAccount.BASE;
    private boolean applies;
    private boolean owed;

    CreditGrants(TransportHost host, Channel channel, Transmitter transmitter) {
        this.channel = channel;
        this.transmitter = transmitter;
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

    /** Tells the peer of a rise that doubles what it has left, or that it needs to inject. Spending can make one due, as can a grant. */
    public void tellIfDue() {
        if (granted > told && told - account.spent() <= Math.max(granted - told, CreditAccount.EAGER_LIMIT - 1)) {
            tell();
        }
    }

    /** Tells the peer sooner, since a message is going to it anyway, and a socket takes both in one call. */
    public void tellInPassing() {
        if (granted - told >= STEP) {
            tell();
        }
    }

    private void tell() {
        if (applies) {
            told = granted;
            Header credit = channel.header(PacketType.CREDIT);
            credit.window = told;
            try {
                channel.transmitQueue.reply(credit);
                owed = false;
            } catch (OutOfMemoryError e) { // the post or the packet that made this due has had its effect
                owed = true;
                transmitter.list(channel);
            }
        }
    }

    boolean isOwed() {
        return owed;
    }

    /** Tells the peer what there was neither a packet nor memory for. */
    void tellIfOwed() {
        if (owed) {
            tell();
        }
    }
}
