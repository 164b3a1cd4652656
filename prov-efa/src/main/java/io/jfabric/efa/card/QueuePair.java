package io.jfabric.efa.card;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.TrafficClass;
import io.jfabric.bufpool.Backing;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.ReceiveQueue;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** A queue pair of the card with its queues. It serves one endpoint, or two that {@linkplain Seat share} it. */
final class QueuePair {
    private static final int MAX_DEPTH = 1024;

    /** The room for peers' unsolicited writes, which take a completion each. jfabric's peers pace theirs to need about half of it. */
    private static final int UNSOLICITED_COMPLETIONS = 1 << 16;

    /** {@code efadv_qp_init_attr} as every version has it. Its last four bytes were reserved at first, and then had to be 0. */
    private static final int EFA_ATTRIBUTES = EfaAbi.EfadvQpInitAttr.DRIVER_QP_TYPE + 2 * Integer.BYTES;

    private static final int LOW_LATENCY_SERVICE_LEVEL = 8;

    /** What a queue pair is made with, and so what its endpoints must agree on. */
    record Terms(boolean shared, boolean unsolicitedWrites, int rnrRetry, TrafficClass trafficClass) {}

    final Terms terms;
    final Completions completions;
    final ReceiveQueue receives;
    private final EfaCard card;
    private final ProtectionDomain domain;
    private final Resources resources;
    private final int sendDepth;
    private final int receiveDepth;
    private final int key;
    private final long pointer;
    private final long extended;
    private final @Nullable Mailboxes mailboxes;
    private int seated;

    /** Makes a queue pair that is ready to send, or throws an {@link OsException} or a {@link FabricException}. */
    QueuePair(EfaCard card, ProtectionDomain domain, Terms terms, Backing backing, boolean needsLocks) {
        this.card = card;
        this.domain = domain;
        this.terms = terms;
        sendDepth = Math.min(card.sendDepth, MAX_DEPTH);
        receiveDepth = Math.min(card.receiveDepth, MAX_DEPTH);
        key = terms.shared() ? Seat.randomSharedKey() : Identity.randomConnectionId();
        resources = new Resources(domain.verbs);
        try {
            int size = terms.unsolicitedWrites()
                    ? Math.min(UNSOLICITED_COMPLETIONS, card.maxCompletions)
                    : sendDepth + receiveDepth;
            completions = new Completions(domain, resources, size, card.hasLongEntries, terms);
            receives = new ReceiveQueue(
                    domain, resources, false, receiveDepth, card.attributes().packetSize(), backing);
            pointer = resources.own(create(), "ibv_destroy_qp");
            start();
            extended = domain.verbs.get("ibv_qp_to_qp_ex").create(pointer, 0, 0, 0);
            receives.postAll(pointer);
        } catch (RuntimeException | OutOfMemoryError e) {
            resources.close();
            throw e;
        }
        mailboxes = terms.shared() ? new Mailboxes(completions, needsLocks) : null;
    }

    private long create() {
        if (terms.trafficClass() == TrafficClass.LOW_LATENCY) {
            try {
                return create(LOW_LATENCY_SERVICE_LEVEL);
            } catch (OsException e) {
                new Log("io.jfabric.efa").log(Level.DEBUG, card.name + " has no low-latency class: " + e.getMessage());
            }
        }
        try {
            return create(0);
        } catch (OsException e) {
            throw new FabricException(
                    Errno.ENOMEM,
                    "cannot open an endpoint on " + card.name + ": " + e.getMessage()
                            + ". The card may have reached its limit on queue pairs for all processes of this host, which is "
                            + card.maxQueuePairs,
                    "use another card, or set FI_EFA_SHARE_QUEUE_PAIRS=1 to give two endpoints one",
                    e);
        }
    }

    private long create(int serviceLevel) {
        int operations = Abi.IBV_QP_EX_WITH_SEND
                | Abi.IBV_QP_EX_WITH_SEND_WITH_IMM
                | (card.attributes().has(Trait.RDMA_READ) ? Abi.IBV_QP_EX_WITH_RDMA_READ : 0)
                | (card.attributes().has(Trait.RDMA_WRITE)
                        ? Abi.IBV_QP_EX_WITH_RDMA_WRITE | Abi.IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM
                        : 0);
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
                    .setLong(Abi.IbvQpInitAttrEx.PD, domain.pointer)
                    .setLong(Abi.IbvQpInitAttrEx.SEND_OPS_FLAGS, operations);
            Struct efa = new Struct(arena, EFA_ATTRIBUTES)
                    .setInt(EfaAbi.EfadvQpInitAttr.DRIVER_QP_TYPE, EfaAbi.EFADV_QP_DRIVER_TYPE_SRD)
                    .setShort(
                            EfaAbi.EfadvQpInitAttr.FLAGS,
                            terms.unsolicitedWrites() ? EfaAbi.EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV : 0)
                    .setByte(EfaAbi.EfadvQpInitAttr.SL, serviceLevel);
            return domain.verbs
                    .get("efadv_create_qp_ex")
                    .create(domain.context, wanted.address(), efa.address(), efa.size());
        }
    }

    private void start() {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF)
                    .setByte(Abi.IbvQpAttr.PORT_NUM, EfaCard.PORT)
                    .setInt(Abi.IbvQpAttr.QKEY, key)
                    .setByte(Abi.IbvQpAttr.RNR_RETRY, terms.rnrRetry());
            domain.verbs.enter(
                    pointer, wanted, Abi.IBV_QPS_INIT, Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_QKEY);
            domain.verbs.enter(pointer, wanted, Abi.IBV_QPS_RTR, 0);
            domain.verbs.enter(
                    pointer, wanted, Abi.IBV_QPS_RTS, Abi.IBV_QP_SQ_PSN | (card.retriesRnr ? Abi.IBV_QP_RNR_RETRY : 0));
        }
    }

    /** Gives an endpoint the first or the second place. Only the domain calls this and {@link #leave}, under its monitor. */
    Seat seat(int place, Runnable wake) {
        Identity identity = Identity.of(
                card.gid,
                Struct.intAt(pointer + Abi.IbvQp.QP_NUM),
                terms.shared() ? Seat.connectionId(key, place) : key);
        SendQueue sends = new SendQueue(extended, terms.shared() ? sendDepth / 2 : sendDepth, card.inlineSize, place);
        seated++;
        return new Seat(
                this,
                identity,
                sends,
                receives.new Returns(pointer),
                completions.wakeDescriptor(place),
                mailboxes == null ? null : mailboxes.open(place, wake));
    }

    /** Takes word that an endpoint has closed, and closes with the last. */
    void leave() {
        if (--seated == 0) {
            resources.close();
        }
    }
}
