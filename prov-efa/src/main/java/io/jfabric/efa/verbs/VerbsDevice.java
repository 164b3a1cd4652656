package io.jfabric.efa.verbs;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.efa.device.Attributes;
import io.jfabric.efa.device.Card;
import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Origin;
import io.jfabric.efa.device.Path;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.provider.Failure;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One endpoint's queue pair. It has a protection domain of its own, so its keys open nothing through any other. */
final class VerbsDevice implements Device {
    private static final int MAX_DEPTH = 1024;

    /** {@code efadv_qp_init_attr} as every version has it. */
    private static final int EFA_ATTRIBUTES = Abi.EfadvQpInitAttr.DRIVER_QP_TYPE + 2 * Integer.BYTES;

    private final Attributes attributes;
    private final Resources resources;
    private final long domain;
    private final long queuePair;
    private final Address address;
    private final Destinations destinations;
    private final Completions completions;
    private final ReceiveQueue receives;
    private final SendQueue sends;
    private final Queue<Request> rejected = new LinkedQueue<>();
    private int rejection;

    VerbsDevice(VerbsCard card, Resources resources, Card.Setup setup) {
        attributes = card.attributes();
        this.resources = resources;
        int sendDepth = Math.min(card.sendDepth, MAX_DEPTH);
        int receiveDepth = Math.min(card.receiveDepth, MAX_DEPTH);
        domain = resources.newProtectionDomain();
        destinations = new Destinations(resources, domain);
        completions = new Completions(resources, sendDepth + receiveDepth, card.hasLongEntries);
        receives = new ReceiveQueue(resources, domain, receiveDepth, attributes.packetSize(), setup.backing());
        queuePair = resources.own(createQueuePair(card, sendDepth, receiveDepth), "ibv_destroy_qp");
        int connectionId = Identity.randomConnectionId();
        start(connectionId, card.retriesRnr, setup.rnrRetry());
        sends = new SendQueue(
                resources.verbs.get("ibv_qp_to_qp_ex").create(queuePair, 0, 0, 0), sendDepth, card.inlineSize);
        receives.refill(queuePair);
        address = Address.of(
                VerbsCard.FABRIC,
                Identity.of(card.gid, Struct.intAt(queuePair + Abi.IbvQp.QP_NUM), connectionId)
                        .toBytes());
    }

    private long createQueuePair(VerbsCard card, int sendDepth, int receiveDepth) {
        int operations = Abi.IBV_QP_EX_WITH_SEND
                | (attributes.reads() ? Abi.IBV_QP_EX_WITH_RDMA_READ : 0)
                | (attributes.writes() ? Abi.IBV_QP_EX_WITH_RDMA_WRITE | Abi.IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM : 0);
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpInitAttrEx.SIZEOF)
                    .setLong(Abi.IbvQpInitAttrEx.SEND_CQ, completions.queue)
                    .setLong(Abi.IbvQpInitAttrEx.RECV_CQ, completions.queue)
                    .setInt(Abi.IbvQpInitAttrEx.CAP__MAX_SEND_WR, sendDepth)
                    .setInt(Abi.IbvQpInitAttrEx.CAP__MAX_RECV_WR, receiveDepth)
                    .setInt(Abi.IbvQpInitAttrEx.CAP__MAX_SEND_SGE, 1)
                    .setInt(Abi.IbvQpInitAttrEx.CAP__MAX_RECV_SGE, 1)
                    .setInt(Abi.IbvQpInitAttrEx.CAP__MAX_INLINE_DATA, card.inlineSize)
                    .setInt(Abi.IbvQpInitAttrEx.QP_TYPE, Abi.IBV_QPT_DRIVER)
                    .setInt(Abi.IbvQpInitAttrEx.SQ_SIG_ALL, 1)
                    .setInt(
                            Abi.IbvQpInitAttrEx.COMP_MASK,
                            Abi.IBV_QP_INIT_ATTR_PD | Abi.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
                    .setLong(Abi.IbvQpInitAttrEx.PD, domain)
                    .setLong(Abi.IbvQpInitAttrEx.SEND_OPS_FLAGS, operations);
            Struct efa = new Struct(arena, EFA_ATTRIBUTES)
                    .setInt(Abi.EfadvQpInitAttr.DRIVER_QP_TYPE, Abi.EFADV_QP_DRIVER_TYPE_SRD);
            return resources
                    .verbs
                    .get("efadv_create_qp_ex")
                    .create(resources.context, wanted.address(), efa.address(), efa.size());
        }
    }

    private void start(int connectionId, boolean retriesRnr, int rnrRetry) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF)
                    .setByte(Abi.IbvQpAttr.PORT_NUM, Verbs.PORT)
                    .setInt(Abi.IbvQpAttr.QKEY, connectionId)
                    .setByte(Abi.IbvQpAttr.RNR_RETRY, rnrRetry);
            enter(wanted, Abi.IBV_QPS_INIT, Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_QKEY);
            enter(wanted, Abi.IBV_QPS_RTR, 0);
            enter(wanted, Abi.IBV_QPS_RTS, Abi.IBV_QP_SQ_PSN | (retriesRnr ? Abi.IBV_QP_RNR_RETRY : 0));
        }
    }

    private void enter(Struct wanted, int state, int fields) {
        resources
                .verbs
                .get("ibv_modify_qp")
                .require(
                        queuePair,
                        wanted.setInt(Abi.IbvQpAttr.QP_STATE, state).address(),
                        Abi.IBV_QP_STATE | fields,
                        0);
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        Identity identity = Identity.fromBytes(peer.identity());
        try {
            return destinations.at(identity).pathTo(identity.connectionId());
        } catch (OsException e) {
            throw new FabricException(
                    Errno.ECONNREFUSED,
                    "the card has no way to " + peer + " (" + e.getMessage()
                            + "); both hosts must be in one availability zone",
                    e);
        }
    }

    /** A GPU's memory can be registered where its driver lends it to the card; elsewhere the call fails. */
    @Override
    public @Nullable Registration register(Memory memory, Set<RemoteAccess> access) {
        int flags = (memory.isReadOnly() ? 0 : Abi.IBV_ACCESS_LOCAL_WRITE)
                | (attributes.reads() && access.contains(RemoteAccess.READ) ? Abi.IBV_ACCESS_REMOTE_READ : 0)
                | (attributes.writes() && access.contains(RemoteAccess.WRITE) ? Abi.IBV_ACCESS_REMOTE_WRITE : 0);
        try {
            return memory.isNative() || memory.isDevice() ? resources.register(domain, memory, flags) : null;
        } catch (OsException e) {
            new Log("io.jfabric.efa").log(Level.DEBUG, "cannot register " + memory + ": " + VerbsCard.explain(e));
            return null;
        }
    }

    @Override
    public boolean post(Request request) {
        return sends.add(request);
    }

    @Override
    public void flush(boolean more) {
        int error = sends.hasBatch() ? sends.flush(rejected) : 0;
        rejection = error == 0 ? rejection : error;
    }

    @Override
    public int poll(Listener listener) {
        int count = completions.read();
        for (int i = 0; i < count; i++) {
            Completions.Entry entry = completions.get(i);
            if ((entry.id & ReceiveQueue.MARK) != 0) {
                received(entry, listener);
            } else {
                ended(entry, listener);
            }
        }
        receives.refill(queuePair);
        flush(false);
        for (int left = rejected.size(); left > 0; left--, count++) {
            listener.finished(
                    rejected.remove(),
                    new Failure(Errno.EOTHER, "the card has rejected a batch of requests, with error " + rejection));
        }
        return count;
    }

    private void received(Completions.Entry entry, Listener listener) {
        receives.recycle(entry.id); // it is not posted again before this poll ends
        if (entry.failed) {
            return; // its sender is told
        }
        Origin origin = destinations.find(entry.handleNumber, entry.queuePair);
        if (!entry.isWrite) {
            PooledBuffer buffer = receives.bufferOf(entry.id);
            listener.received(
                    origin == null ? destinations.introducedBy(buffer.chunk(), buffer.offset(), entry.length) : origin,
                    buffer.chunk(),
                    buffer.offset(),
                    entry.length);
            return;
        }
        Path initiator = origin == null ? null : origin.latestOwner();
        if (initiator != null) { // a peer writes only once it has had our handshake
            listener.written(initiator, entry.length, entry.data);
        }
    }

    private void ended(Completions.Entry entry, Listener listener) {
        Request request = sends.take(entry.id);
        if (!entry.failed) {
            listener.finished(request, null);
        } else if (entry.vendorError == CardErrors.RECEIVER_NOT_READY) {
            listener.refused(request);
        } else {
            Path path = requireNonNull(request.path);
            Failure failure = CardErrors.describe(entry.vendorError, path.address());
            if (CardErrors.isFatal(entry.vendorError)) {
                listener.lost(path, failure);
            }
            listener.finished(request, failure);
        }
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return completions.wakeDescriptors();
    }

    @Override
    public long prepareToSleep() {
        return rejected.isEmpty() ? completions.prepareToSleep() : 0; // a rejection raises no interrupt
    }

    @Override
    public boolean isSending() {
        return !sends.isIdle();
    }

    @Override
    public void close() {
        resources.close();
    }
}
