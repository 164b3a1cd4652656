package io.jfabric.provider.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.provider.completion.EventQueue;
import io.jfabric.provider.completion.Guard;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Inbox;
import io.jfabric.provider.operation.Directory;
import io.jfabric.provider.operation.Failure;
import io.jfabric.provider.operation.Flags;
import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import io.jfabric.provider.operation.Route;
import io.jfabric.provider.peer.AddressTable;
import io.jfabric.provider.transport.Transport;
import io.jfabric.provider.transport.TransportHost;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The endpoint of every provider. What differs between them is its {@link Transport}. */
public final class RdmEndpoint implements Endpoint, EventQueue.Producer, AddressTable.User {
    /** The most receives that may wait for a message. */
    public static final int MAX_POSTED_RECEIVES = 1 << 20;

    private static final long SEND = Flags.SEND | Flags.MESSAGE;
    private static final long SEND_TAGGED = Flags.SEND | Flags.TAGGED;
    private static final long RECEIVE = Flags.RECEIVE | Flags.MESSAGE;
    private static final long RECEIVE_TAGGED = Flags.RECEIVE | Flags.TAGGED;

    private final Guard guard;
    private final PostChecks checks;
    private final Ledger ledger;
    private final Directory directory;
    private final Outbox outbox;
    private final Inbox inbox;
    private final Transport transport;
    private final Consumer<RdmEndpoint> onClose;

    /** Opens an endpoint. The caller binds it to the table and the queues, and unbinds it in {@code onClose}. */
    public RdmEndpoint(
            Info info,
            AddressTable peers,
            EventQueue transmitQueue,
            EventQueue receiveQueue,
            Function<TransportHost, Transport> transports,
            Consumer<RdmEndpoint> onClose) {
        this.onClose = onClose;
        CreditBudget budget = new CreditBudget(CreditBudget.CAP.get(info.settings()));
        guard = Guard.of(transmitQueue, receiveQueue);
        checks = new PostChecks(info);
        ledger = new Ledger(transmitQueue.entries(), receiveQueue.entries());
        directory = new Directory(peers, this::routeTo);
        outbox = new Outbox(ledger);
        inbox = new Inbox(ledger);
        transport = transports.apply(new TransportHost(ledger, directory, inbox, budget));
    }

    private Route routeTo(Remote remote) {
        return transport.routeTo(remote);
    }

    @Override
    public Address address() {
        return transport.address();
    }

    @Override
    public boolean trySend(Peer peer, Memory memory, long byteOffset, long byteCount, long context) {
        return send(SEND, peer, 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean trySend(Transfer transfer) {
        return send(SEND, 0, transfer);
    }

    @Override
    public boolean tryInject(Peer peer, Memory memory, long byteOffset, long byteCount) {
        return send(SEND | Flags.INJECT, peer, 0, memory, byteOffset, byteCount, 0);
    }

    @Override
    public boolean tryInject(Transfer transfer) {
        return send(SEND | Flags.INJECT, 0, transfer);
    }

    @Override
    public boolean trySendTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return send(SEND_TAGGED, peer, tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean trySendTagged(Transfer transfer) {
        return send(SEND_TAGGED, transfer.tag(), transfer);
    }

    @Override
    public boolean tryInjectTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        return send(SEND_TAGGED | Flags.INJECT, peer, tag, memory, byteOffset, byteCount, 0);
    }

    @Override
    public boolean tryInjectTagged(Transfer transfer) {
        return send(SEND_TAGGED | Flags.INJECT, transfer.tag(), transfer);
    }

    @Override
    public boolean tryReceive(Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE, null, 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean tryReceive(Peer peer, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE, requireNonNull(peer, "peer"), 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean tryReceive(Transfer transfer) {
        return receive(RECEIVE, 0, 0, transfer);
    }

    @Override
    public boolean tryReceiveTagged(long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE_TAGGED, null, tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean tryReceiveTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE_TAGGED, requireNonNull(peer, "peer"), tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public boolean tryReceiveTagged(Transfer transfer) {
        return receive(RECEIVE_TAGGED, transfer.tag(), transfer.ignore(), transfer);
    }

    private boolean send(long flags, Peer peer, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkSend(flags, memory, offset, count);
            return (!ledger.isTransmitQueueFull()
                            && outbox.trySend(directory.of(peer), flags, tag, memory, offset, count, context))
                    || refuse();
        } finally {
            guard.exit();
        }
    }

    private boolean send(long flags, long tag, Transfer transfer) {
        guard.enter();
        try {
            checks.checkSend(flags, transfer);
            Peer peer = transfer.peer();
            if (peer == null) {
                throw new IllegalArgumentException("the transfer has no peer to send to");
            }
            return (!ledger.isTransmitQueueFull() && outbox.trySend(directory.of(peer), flags, tag, transfer))
                    || refuse();
        } finally {
            guard.exit();
        }
    }

    private boolean receive(
            long flags, @Nullable Peer peer, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkReceive(flags, peer, memory, offset, count);
            if (!canReceive()) {
                return refuse();
            }
            Operation receive = ledger.open(flags, peer == null ? null : directory.of(peer), tag, context);
            receive.buffers.add(memory, offset, count);
            inbox.post(receive);
            return true;
        } finally {
            guard.exit();
        }
    }

    private boolean receive(long flags, long tag, long ignore, Transfer transfer) {
        guard.enter();
        try {
            checks.checkReceive(flags, transfer);
            if (!canReceive()) {
                return refuse();
            }
            Peer peer = transfer.peer();
            Operation receive = ledger.open(flags, peer == null ? null : directory.of(peer), tag, transfer.context());
            receive.ignore = ignore;
            receive.buffers.addAll(transfer);
            inbox.post(receive);
            return true;
        } finally {
            guard.exit();
        }
    }

    private boolean canReceive() {
        return !ledger.isReceiveQueueFull()
                && (ledger.size() < MAX_POSTED_RECEIVES || inbox.postedCount() < MAX_POSTED_RECEIVES);
    }

    /** Drives progress, so that a caller who only retries gets through, and says no. */
    private boolean refuse() {
        transport.progress();
        return false;
    }

    @Override
    public int progress() {
        guard.enter();
        try {
            checks.checkOpen();
            return transport.progress();
        } finally {
            guard.exit();
        }
    }

    @Override
    public void drive() {
        guard.enter();
        try {
            if (!checks.isClosed()) {
                transport.progress();
            }
        } finally {
            guard.exit();
        }
    }

    @Override
    public boolean isBusyWith(Address address) {
        guard.enter();
        try {
            return directory.isBusyWith(address);
        } finally {
            guard.exit();
        }
    }

    /** See {@link Transport#withdrawBuffers()}. */
    public void withdrawBuffers() {
        guard.enter();
        try {
            if (!checks.isClosed()) {
                transport.withdrawBuffers();
            }
        } finally {
            guard.exit();
        }
    }

    @Override
    public void close() {
        guard.enter();
        try {
            if (checks.isClosed()) {
                return;
            }
            checks.close();
            transport.close();
            ledger.failAll(new Failure(Errno.ECANCELED, "the endpoint was closed"));
            inbox.close();
        } finally {
            guard.exit();
        }
        onClose.accept(this);
    }

    @Override
    public String toString() {
        return "Endpoint[" + address() + "]";
    }
}
