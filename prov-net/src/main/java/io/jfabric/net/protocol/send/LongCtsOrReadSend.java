package io.jfabric.net.protocol.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.device.Registration;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.transfer.Outflow;
import io.jfabric.net.protocol.transfer.Requests;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message or a write whose request goes first. The receiver then reads it, or grants windows for it. */
final class LongCtsOrReadSend extends Outflow {
    private static final Failure FREED = new Failure(
            Errno.EFAULT,
            "the peer could not read the buffer: it has been closed, is confined to another thread, or is a mapped file that has shrunk");

    private enum State {
        SHOWN,
        REFUSED,
        STREAMING,
        SENT
    }

    private final TransportHost host;
    private final RegistrationCache shownBuffers;
    private final List<RegistrationCache.Entry> leases = new ArrayList<>(0);
    private final List<Registration> shown = new ArrayList<>(0);
    private @Nullable Operation operation;
    private State state = State.STREAMING;
    private int messageId;

    LongCtsOrReadSend(
            FlowTable.Pool<LongCtsOrReadSend> pool,
            TransportHost host,
            LocalSide local,
            RegistrationCache shownBuffers) {
        super(pool, local);
        this.host = host;
        this.shownBuffers = shownBuffers;
    }

    /** Returns whether the receiver is to read the buffers itself. */
    boolean start(Operation next, boolean mayBeRead) {
        operation = next;
        own(next);
        confirms = Requests.confirms(channel(), next);
        total = next.messageSize;
        sent = 0;
        granted = 0;
        messageId = next.is(Flags.SEND) ? channel().nextMessageId++ : 0;
        if (mayBeRead && register(next.buffers)) {
            show(next);
            return true;
        }
        request(next, 0);
        return false;
    }

    private boolean register(IoCursor buffers) {
        for (int i = 0; i < buffers.bufferCount(); i++) {
            RegistrationCache.Entry lease = shownBuffers.acquire(buffers.memory(i));
            Registration registration = lease == null ? null : shownBuffers.show(lease, buffers.memory(i));
            if (lease == null || registration == null) {
                if (lease != null) {
                    lease.release();
                }
                releaseLeases(false);
                return false;
            }
            leases.add(lease);
            shown.add(registration);
        }
        return true;
    }

    private void releaseLeases(boolean revoke) {
        while (!leases.isEmpty()) {
            shownBuffers.hide(leases.removeLast(), shown.removeLast(), revoke);
        }
    }

    private void show(Operation send) {
        state = State.SHOWN;
        Header header = Requests.start(channel(), PacketType.LONG_READ.tagged(send.is(Flags.TAGGED)), send, this);
        for (int i = 0; i < leases.size(); i++) {
            Registration source = shown.get(i);
            header.sources.add(
                    source.address() + send.buffers.byteOffset(i), send.buffers.byteCount(i), source.remoteKey());
        }
        post(header, true);
    }

    /** The request carries no bytes, and so needs no credit. */
    private void request(Operation next, int flags) {
        state = State.STREAMING;
        boolean receipt = Requests.wantsReceipt(channel(), next);
        PacketType message = (receipt ? PacketType.DC_LONG_CTS : PacketType.LONG_CTS).tagged(next.is(Flags.TAGGED));
        PacketType write = receipt ? PacketType.DC_LONG_CTS_WRITE : PacketType.LONG_CTS_WRITE;
        Header header = Requests.start(channel(), next.is(Flags.SEND) ? message : write, next, this);
        header.flags |= flags;
        header.window = local.tuning.window();
        post(header, next.is(Flags.SEND) && flags == 0);
    }

    private void post(Header header, boolean replaceable) {
        header.messageId = messageId;
        Packet packet = channel().transmitQueue.take(this, header);
        packet.replaceable = replaceable;
        packet.messageId = messageId;
        channel().transmitQueue.post(packet);
    }

    @Override
    public void reply(Header header) {
        if (state == State.SHOWN && header.type == PacketType.END_OF_READ) {
            end(requireNonNull(operation).buffers.isAlive() ? null : FREED);
        } else if (state == State.SHOWN && header.type == PacketType.READ_NACK) {
            releaseLeases(false);
            state = State.REFUSED;
            channel().schedule(this);
        } else if (state == State.STREAMING && header.type == PacketType.CTS) {
            promises = !requireNonNull(operation).is(Flags.TRANSMIT);
            takeWindow(header);
        } else if (state == State.SENT && header.type == PacketType.RECEIPT) {
            end(null);
        } else {
            super.reply(header);
        }
    }

    @Override
    public boolean emit() {
        if (state == State.REFUSED) {
            request(requireNonNull(operation), Header.AFTER_NACK);
            return false;
        }
        return super.emit();
    }

    @Override
    @Nullable
    protected Failure read(MemorySegment target, long offset, int length) {
        return Failures.ofCopy(Copy.STAGED_READ, requireNonNull(operation).buffers, target, offset, length);
    }

    @Override
    protected void allSent() {
        state = State.SENT;
        if (!Requests.wantsReceipt(channel(), requireNonNull(operation)) || total == 0) {
            end(null);
        }
    }

    /** The send ends at once, and the flow when the device has given its request back. */
    @Override
    protected boolean tryCancel(Operation send, Failure cause) {
        boolean waits = state == State.SHOWN || (state == State.STREAMING && granted == 0);
        if (!send.is(Flags.SEND) || isOver() || !waits || !leases.stream().allMatch(shownBuffers::canRevoke)) {
            return false;
        }
        releaseLeases(true);
        Header cancel = channel().header(PacketType.CANCEL);
        cancel.tag = messageId;
        cancel.messageId = channel().nextMessageId++;
        channel().transmitQueue.reply(cancel);
        operation = null;
        host.endSend(send, cause);
        end(cause);
        settle();
        return true;
    }

    @Override
    protected boolean tryRelease() {
        return leases.isEmpty(); // any others could not be revoked, or the send would have been cancelled
    }

    @Override
    public void refused(Failure cause) {
        super.refused(state == State.SHOWN ? FREED : cause);
    }

    @Override
    protected void conclude() {
        releaseLeases(failure != null);
        if (operation != null) {
            host.endSend(operation, failure);
        }
        operation = null;
    }
}
