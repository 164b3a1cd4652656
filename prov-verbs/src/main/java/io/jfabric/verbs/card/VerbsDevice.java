package io.jfabric.verbs.card;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.os.ExitWait;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.CompletionChannel;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.ReceiveQueue;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One endpoint's use of a port. It has a protection domain to itself, so its keys work only on its own connections. */
final class VerbsDevice implements Device, DeviceExtras {
    /** The buffers that are given back to the card together. */
    private static final int REFILL = 16;

    /** The longest wait for the card to flush a requester, which one that has failed never does. */
    private static final long FLUSH_NANOS = 1_000_000_000;

    private static final long NAP_NANOS = 10_000_000;

    private final VerbsContext context;
    private final Resources resources;
    private final ProtectionDomain domain;
    private final CompletionChannel channel;
    private final List<Integer> wakeDescriptors;
    private final CompletionReader completions;
    private final ReceiveQueue receives;
    private final long sharedQueue;
    private final ReceiveQueue.Returns returns;
    private final Address address;
    private final Switchboard switchboard;
    private final ResponderTable responders;
    private final Requesters requesters;
    private int recycled;

    // The part of the batch that is still to be handled, which outlasts a poll only if the listener throws.
    private int next;
    private int count;

    /** Opens the device, or throws an {@link OsException}. */
    VerbsDevice(VerbsContext context, BuiltinSetup setup, int receiveCount) {
        this.context = context;
        VerbsSettings settings = context.settings;
        resources = new Resources(context.verbs);
        try {
            domain = new ProtectionDomain(context.verbs, context.pointer);
            resources.atClose(domain::close);
            channel = new CompletionChannel(domain, resources);
            wakeDescriptors = List.of(channel.openDescriptor().number());
            completions = new CompletionReader(domain, resources, settings.completions(), channel.pointer);
            receives = new ReceiveQueue(domain, resources, true, receiveCount, VerbsCard.PACKET_SIZE, setup.backing());
            sharedQueue = resources.own(createSharedQueue(receiveCount), "ibv_destroy_srq");
            receives.postAll(sharedQueue);
            returns = receives.new Returns(sharedQueue);

            Routes routes = new Routes(context);
            Beacon beacon = new Beacon(domain, resources, settings.maxConnections());
            QueuePairs queuePairs = new QueuePairs(context, domain, routes, beacon, completions.pointer, sharedQueue);
            Datagrams datagrams = new Datagrams(context, domain, resources, routes);
            address = new VerbsAddress(
                            context.port.gid().orElseThrow().address(), datagrams.number(), context.port.lid())
                    .newOwner();
            switchboard = new Switchboard(context, address, queuePairs, datagrams, setup.waker());
            resources.atClose(switchboard::close);
            responders = new ResponderTable(switchboard);
            requesters = new Requesters(context, switchboard, beacon, queuePairs.inlineSize);
            datagrams.listen(switchboard::take);
            resources.atClose(new ExitWait(
                            new ExitDrain(context, switchboard, queuePairs, beacon, new SendRequest(context.pointer)))
                    .open()::close);
            resources.atClose(() -> context.devices.remove(this));
            context.devices.add(this);
        } catch (RuntimeException | OutOfMemoryError e) {
            resources.close();
            throw e;
        }
    }

    private long createSharedQueue(int size) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvSrqInitAttr.SIZEOF)
                    .setInt(Abi.IbvSrqInitAttr.ATTR__MAX_WR, size)
                    .setInt(Abi.IbvSrqInitAttr.ATTR__MAX_SGE, 1);
            return context.verbs.get("ibv_create_srq").create(domain.pointer, wanted.address(), 0, 0);
        }
    }

    /** Takes an asynchronous event of the card, on the domain's thread. */
    void takeEvent(int type, long element) {
        if (type == Abi.IBV_EVENT_QP_LAST_WQE_REACHED) {
            switchboard.flushed(element);
        } else if (type == Abi.IBV_EVENT_DEVICE_FATAL
                || (type == Abi.IBV_EVENT_CQ_ERR && element == completions.pointer)
                || (type == Abi.IBV_EVENT_SRQ_ERR && element == sharedQueue)) {
            switchboard.breakDown(Diagnoses.cardFailed(context.port));
        }
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        if (peer.secret().length != VerbsAddress.SECRET_BYTES) {
            throw new FabricException(
                    Errno.EACCES,
                    peer + " lacks its secret; pass an address by toText() or toBytes(), and not by toString()");
        }
        if ((VerbsAddress.of(peer).lid() == 0) != context.port.isEthernet()) {
            throw new FabricException(
                    Errno.ECONNREFUSED,
                    "of " + context.port.name() + " and " + VerbsAddress.describe(peer)
                            + ", one is on InfiniBand and one on Ethernet",
                    "name ports of one network in FI_VERBS_DEVICE_NAME",
                    null);
        }
        return switchboard.sessionWith(peer);
    }

    @Override
    public void drop(Path path) {
        VerbsSession session = (VerbsSession) path;
        session.isForgotten = true;
        switchboard.end(session, Diagnoses.DROPPED);
    }

    @Override
    public @Nullable Registration register(Memory memory, Set<RemoteAccess> access) {
        return domain.tryRegister(memory, access.contains(RemoteAccess.READ), access.contains(RemoteAccess.WRITE));
    }

    @Override
    public boolean post(Request request) {
        return requesters.post((WorkRequest) request);
    }

    @Override
    public int poll(Device.Listener engine) {
        DeviceExtras.Listener listener = (DeviceExtras.Listener) engine;
        int work = requesters.giveBack(listener) + readBatch(listener);
        return switchboard.hasChores() || requesters.needsRepair() ? work + doChores(listener) : work;
    }

    private int readBatch(DeviceExtras.Listener listener) {
        if (next == count) {
            int found = completions.read();
            if (found <= 0) {
                checkRead(found);
                return 0;
            }
            count = found;
            next = 0;
        }
        int work = count - next;
        while (next < count) {
            int entry = next++;
            long id = completions.id(entry);
            int status = completions.get(entry, Abi.IbvWc.STATUS);
            boolean isReceive = (id & ReceiveQueue.MARK) != 0;
            try {
                if (!isReceive) {
                    requesters.completed(id, status, completions.get(entry, Abi.IbvWc.VENDOR_ERR), listener);
                    continue;
                }
                if (status == 0) { // otherwise its sender is told
                    arrived(entry, id, listener);
                }
            } catch (OutOfMemoryError e) {
                next--;
                throw e;
            }
            returns.recycle(id);
            if (++recycled % REFILL == 0) {
                returns.refill();
            }
        }
        return work;
    }

    private void checkRead(int result) {
        if (result < 0) {
            switchboard.breakDown(Diagnoses.cardFailed(context.port));
        }
    }

    private void arrived(int entry, long id, DeviceExtras.Listener listener) {
        Responder from = responders.find(completions.get(entry, Abi.IbvWc.QP_NUM));
        if (from == null || from.session.isForgotten) {
            return;
        }
        VerbsSession session = from.session;
        from.isUsed = true;
        if (session.predecessor != null) {
            conclude(session.predecessor, listener); // whose packets are all ahead of this one
        }
        int length = completions.get(entry, Abi.IbvWc.BYTE_LEN);
        if (completions.get(entry, Abi.IbvWc.OPCODE) == Abi.IBV_WC_RECV_RDMA_WITH_IMM) {
            listener.written(session, length, Integer.toUnsignedLong(completions.get(entry, Abi.IbvWc.IMM_DATA)));
        } else {
            PooledBuffer buffer = receives.bufferOf(id);
            listener.received(session, buffer.chunk(), buffer.offset(), length);
        }
    }

    /** Does what must come after all completions so far. */
    private int doChores(DeviceExtras.Listener listener) {
        List<VerbsSession> ended = switchboard.ended();
        List<Responder> flushed = switchboard.flushed();
        for (VerbsSession session : ended) {
            if (!session.isStopped) {
                requesters.stop(session);
                session.isStopped = true;
                session.stoppedAt = System.nanoTime();
            }
        }
        int work = 0;
        for (int read = 1; read > 0 && work <= context.settings.completions(); work += read) {
            read = readBatch(listener);
        }
        for (VerbsSession session : ended) {
            if (!session.isOver
                    && (requesters.hasSettled(session) || System.nanoTime() - session.stoppedAt > FLUSH_NANOS)) {
                conclude(session, listener);
                work++;
            }
        }
        flushed.forEach(responders::remove);
        switchboard.destroy(flushed);
        if (requesters.needsRepair()) {
            requesters.repair();
        }
        return work + requesters.giveBack(listener);
    }

    /** Tells the engine that a session has ended, and first that those before it have. */
    private void conclude(VerbsSession session, DeviceExtras.Listener listener) {
        if (session.predecessor != null) {
            conclude(session.predecessor, listener);
        }
        Failure failure = requireNonNull(session.failure);
        int _ = requesters.giveBack(listener);
        if (!session.isForgotten) {
            if (session.hasUntakenPromises() && !session.isPeerLeaving) {
                listener.undelivered(session.address(), failure);
            }
            session.isForgotten = true;
            listener.lost(session, failure);
        }
        requesters.abandon(session, failure, listener);
        session.isOver = true;
        switchboard.forget(session);
    }

    @Override
    public void tick() {
        returns.refill();
        requesters.tick();
    }

    @Override
    public boolean isBlind() {
        return true;
    }

    @Override
    public void probe(Path path) {
        requesters.probe((VerbsSession) path);
    }

    @Override
    public boolean hasHungUp(Path path) {
        return ((VerbsSession) path).failure != null;
    }

    @Override
    public boolean keepsPromisesTo(Path path) {
        return requesters.hasRoomFor((VerbsSession) path);
    }

    @Override
    public boolean hasUntakenPromises(Path path) {
        return ((VerbsSession) path).hasUntakenPromises();
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return wakeDescriptors;
    }

    @Override
    public long prepareToSleep() {
        if (next < count || requesters.hasWork()) {
            return 0;
        }
        return channel.arm(completions.pointer) && !switchboard.hasChores() ? Long.MAX_VALUE : NAP_NANOS;
    }

    @Override
    public boolean isSending() {
        return !requesters.sending().isEmpty() || requesters.hasWork();
    }

    @Override
    public boolean owesDeliveryAfter(long nanos) {
        return nanos < context.settings.patience().toNanos()
                && requesters.sending().stream().anyMatch(Requester::hasPromises);
    }

    @Override
    public void giveUp(DeviceExtras.Listener listener) {
        Failure failure = new Failure(
                Errno.ETIMEDOUT,
                "closing has waited " + context.settings.patience().toSeconds() + " s for it");
        requesters.sending().stream()
                .filter(requester ->
                        requester.hasPromises() && !requester.session.isPeerLeaving && !requester.session.isForgotten)
                .map(requester -> requester.session)
                .distinct()
                .forEach(session -> listener.undelivered(session.address(), failure));
    }

    @Override
    public void close() {
        resources.close();
    }
}
