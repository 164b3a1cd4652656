package io.jfabric.net.protocol.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failures;
import io.jfabric.core.Operation;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.packet.Features;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.transfer.Inflow;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A message of more than one packet, from its first until its receive ends. What comes before a receive does is
 * stashed.
 */
public final class MediumOrLongReceive extends Inflow {
    /** How the rest of a message comes. */
    public enum Kind {
        MEDIUM,
        CTS,
        READ
    }

    private final RendezvousRequest request = new RendezvousRequest() {
        @Override
        public void accept(Operation matched) {
            match(matched);
        }

        @Override
        public boolean tryRedirect(Memory other) {
            return redirect(other);
        }
    };

    private final Messages messages;
    private final TransportHost host;
    private final PacketStash stash;
    private Kind kind = Kind.MEDIUM;
    private @Nullable Operation receive;
    private PacketStash.@Nullable Item early;
    private int messageId;

    /** Whether the sender's buffer could not be read. */
    private boolean sourceFailed;

    private boolean wantsReceipt;

    /** Whether the sender has been told to start again with windows, and has not yet. */
    private boolean awaitsRestart;

    /** Whether further requests with its message id are expected. */
    private boolean listed;

    /**
     * Whether it has yet to take the payload of its first request, which waits for the match so that it is copied once.
     */
    private boolean starting;

    /** What is held of the sender's credit. */
    private int charge;

    MediumOrLongReceive(
            FlowTable.Pool<MediumOrLongReceive> pool,
            Messages messages,
            TransportHost host,
            LocalSide local,
            RegistrationCache localBuffers,
            PacketStash stash) {
        super(pool, local, localBuffers);
        this.host = host;
        this.stash = stash;
        this.messages = messages;
    }

    /** Takes the first request, or throws {@link MalformedPacket} with no effect outside this flow. */
    void check(Header header, Kind next, boolean runts) {
        receive = null;
        kind = next;
        awaitsRestart = false;
        sourceFailed = false;
        charge = 0;
        long unasked = next == Kind.MEDIUM
                ? header.length
                : runts ? header.runtLength : next == Kind.CTS ? header.payloadLength : 0;
        expect(header.length, next == Kind.READ ? unasked : header.length, unasked);
        if (unasked > Channel.HARD_LIMIT || header.offset > unasked - header.payloadLength) {
            throw new MalformedPacket(
                    "it is not one of the first " + unasked + " bytes of its message, or those are too many");
        }
        if (next == Kind.READ) {
            keepSources(header);
        }
    }

    void start(Header header, long flags) {
        sendId = header.sendId;
        messageId = header.messageId;
        wantsReceipt = header.type.wantsReceipt;
        CreditAccount account = channel().grants.account;
        if (granted > 0) {
            charge = CreditAccount.cost((int) granted);
            account.stored(charge);
        } else if (total <= local.tuning.mediumLimit()) {
            account.missed(CreditAccount.cost((int) total));
        }
        setListed(header.payloadLength < granted);
        if (kind != Kind.MEDIUM) {
            messages.setCancellable(this, messageId, true);
        }
        starting = true;
        host.request(channel().peer, flags, header.tag, header.data, total, request);
        starting = false;
        segment(header);
    }

    /** Takes a request with this message's id. */
    void segment(Header header) {
        if (header.has(Header.AFTER_NACK) && awaitsRestart) {
            awaitsRestart = false;
            wantsReceipt = header.type.wantsReceipt;
            kind = Kind.CTS;
            expect(total, total, header.payloadLength);
        }
        if (receive != null) {
            place(header, header.payloadLength);
        } else if (header.payloadLength > 0) {
            count(header.offset, header.payloadLength);
            PacketStash.Item item =
                    stash.put(header.offset, header.payload, header.payloadOffset, header.payloadLength);
            channel().wasted += item.cost() - item.length;
            item.next = early;
            early = item;
        }
        setListed(awaitsRestart || (listed && kind != Kind.CTS && received < granted));
        if (receive != null && !awaitsRestart) {
            advance();
        }
    }

    private void setListed(boolean expectsRequests) {
        if (listed != expectsRequests) {
            listed = expectsRequests;
            messages.setExpected(this, messageId, expectsRequests);
        }
    }

    private void match(Operation matched) {
        receive = matched;
        unstash();
        if (kind == Kind.READ && byPackets == 0 && channel().peerHas(Features.READ_NACK) && !isRegistrable()) {
            awaitsRestart = true;
            setListed(true);
            answerSources(PacketType.READ_NACK);
            return;
        }
        if (kind == Kind.READ) {
            startReading();
        } else if (kind == Kind.CTS && total == 0) {
            grant(0);
            wantsReceipt = false;
        }
        if (!starting) {
            advance();
            settle();
        }
    }

    /** Packets cost one copy on each side, and so does a read by way of a copy; but they take no registration. */
    private boolean isRegistrable() {
        IoCursor target = target();
        for (int i = 0; i < target.bufferCount(); i++) {
            if (!localBuffers.covers(target.memory(i))) {
                return false;
            }
        }
        return true;
    }

    private boolean redirect(Memory other) {
        RegistrationCache.Entry lease = kind == Kind.READ ? localBuffers.acquire(other) : null;
        if (lease == null) {
            return !channel().transmitQueue.hasLeases(this);
        }
        boolean moved = channel().transmitQueue.tryRedirect(this, lease);
        lease.release();
        return moved;
    }

    private void unstash() {
        for (PacketStash.Item item = early; item != null; item = early) {
            early = item.next;
            try {
                long count = receive == null ? 0 : seek(item.label, item.length);
                if (count > 0) {
                    stash.read(item, count, target());
                }
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                spoil(Failures.ofBuffer(e));
            }
            channel().wasted -= item.cost() - item.length;
            stash.free(item);
        }
        if (charge > 0) {
            channel().grants.account.released(charge);
            charge = 0;
        }
    }

    @Override
    public void reply(Header header) {
        if (receive == null) {
            throw new MalformedPacket("a " + header.type + " names a message that has no receive");
        }
        super.reply(header);
    }

    @Override
    protected IoCursor target() {
        return requireNonNull(receive).buffers;
    }

    @Override
    protected Failure readFailed(Failure outcome) {
        sourceFailed = outcome.errno() == Errno.EACCES
                || outcome.errno() == Errno.ENOKEY
                || outcome.errno() == Errno.EREMOTEIO;
        return sourceFailed
                ? new Failure(
                        Errno.EREMOTEIO,
                        "the buffer of " + channel().peer + " was closed or failed before it had been read")
                : outcome;
    }

    @Override
    protected void allReceived() {
        if (sourceFailed && channel().takesRefusals()) {
            channel().refuse(sendId, Verdict.FAULT);
        } else if (kind == Kind.READ && byPackets < total) {
            answerSources(PacketType.END_OF_READ);
        } else if (wantsReceipt) {
            channel().receipt(sendId, messageId);
        }
    }

    /** Takes word that the sender has cancelled. Reads that are under way end by themselves, whole or refused. */
    void cancel() {
        if (!isOver() && (receive == null || kind != Kind.READ || awaitsRestart)) {
            end(new Failure(Errno.EREMOTEIO, channel().peer + " has cancelled its send"));
            settle();
        }
    }

    /** A message that has come whole outlives its sender. */
    @Override
    public void abort(Failure cause) {
        if (receive != null || kind != Kind.MEDIUM || received < total) {
            super.abort(cause);
        }
    }

    @Override
    protected void conclude() {
        setListed(false);
        if (kind != Kind.MEDIUM) {
            messages.setCancellable(this, messageId, false);
        }
        host.withdraw(request);
        unstash();
        if (receive != null) {
            host.endReceive(receive, failure);
            receive = null;
        }
    }
}
