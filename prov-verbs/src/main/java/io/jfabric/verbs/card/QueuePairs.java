package io.jfabric.verbs.card;

import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;

/** Makes and ends the queue pairs of an endpoint's connections. A step that fails throws an {@link OsException}. */
final class QueuePairs {
    private static final int SEQUENCE_MASK = (1 << 24) - 1;
    private static final int MOST_READS = 16;
    private static final int FOR_EVER = 7;

    /** The longest packet that the card takes within its request. */
    final int inlineSize;

    private final VerbsContext context;
    private final ProtectionDomain domain;
    private final Routes routes;
    private final Beacon beacon;
    private final long completions;
    private final long receives;

    /** Found once, so that destroying needs no heap. */
    private final Routine destroy;

    QueuePairs(
            VerbsContext context,
            ProtectionDomain domain,
            Routes routes,
            Beacon beacon,
            long completions,
            long receives) {
        this.context = context;
        this.domain = domain;
        this.routes = routes;
        this.beacon = beacon;
        this.completions = completions;
        this.receives = receives;
        destroy = domain.verbs.get("ibv_destroy_qp");
        inlineSize = findInlineSize();
    }

    /** No query tells it. */
    private int findInlineSize() {
        for (int size = context.settings.inlineSize(); ; size = size * 3 / 4) {
            try {
                destroy(create(context.settings.depth(), size));
                return size;
            } catch (OsException e) {
                if (size == 0) {
                    throw e;
                }
            }
        }
    }

    static int numberOf(long queuePair) {
        return Struct.intAt(queuePair + Abi.IbvQp.QP_NUM);
    }

    private long create(int depth, int inline) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpInitAttr.SIZEOF)
                    .setLong(Abi.IbvQpInitAttr.SEND_CQ, completions)
                    .setLong(Abi.IbvQpInitAttr.RECV_CQ, completions)
                    .setLong(Abi.IbvQpInitAttr.SRQ, receives)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_SEND_WR, depth)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_SEND_SGE, 1)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_INLINE_DATA, inline)
                    .setInt(Abi.IbvQpInitAttr.QP_TYPE, Abi.IBV_QPT_RC);
            return domain.verbs.get("ibv_create_qp").create(domain.pointer, wanted.address(), 0, 0);
        }
    }

    /** Makes the sending end of a connection. */
    long createSender(int lane) {
        return create(context.settings.depth(), lane == VerbsSession.PACKETS ? inlineSize : 0);
    }

    /** Returns what a sending end asks for. */
    Notice.Terms termsOf(long sender) {
        int reads = Math.min(context.port.limits().reads(), MOST_READS);
        return new Notice.Terms(
                numberOf(sender), (int) Linux.randomLong() & SEQUENCE_MASK, context.port.mtu(), reads, 0, 0);
    }

    /** Makes the receiving end for a caller. */
    Responder accept(VerbsSession caller, Notice call) {
        Notice.Terms asked = call.terms();
        long receiver = create(1, 0);
        try {
            Notice.Terms agreed = new Notice.Terms(
                    numberOf(receiver),
                    asked.sequence(),
                    Math.min(asked.mtu(), context.port.mtu()),
                    Math.min(asked.reads(), context.port.limits().servedReads()),
                    beacon.address(),
                    beacon.remoteKey());
            readyToReceive(
                    receiver,
                    caller.place,
                    asked.queuePair(),
                    agreed,
                    Abi.IBV_ACCESS_REMOTE_READ | Abi.IBV_ACCESS_REMOTE_WRITE);
            return new Responder(caller, receiver, call.lane(), call.serial(), agreed);
        } catch (OsException | OutOfMemoryError e) {
            destroy(receiver);
            throw e;
        }
    }

    /** Joins a sending end to the one that has accepted it. */
    void connect(long sender, VerbsAddress peer, Notice.Terms agreed) {
        readyToReceive(sender, peer, agreed.queuePair(), agreed, 0);
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF)
                    .setInt(Abi.IbvQpAttr.SQ_PSN, agreed.sequence())
                    .setByte(Abi.IbvQpAttr.TIMEOUT, context.settings.ackTimeout())
                    .setByte(Abi.IbvQpAttr.RETRY_CNT, context.settings.retries())
                    .setByte(Abi.IbvQpAttr.RNR_RETRY, FOR_EVER)
                    .setByte(Abi.IbvQpAttr.MAX_RD_ATOMIC, agreed.reads());
            domain.verbs.enter(
                    sender,
                    wanted,
                    Abi.IBV_QPS_RTS,
                    Abi.IBV_QP_SQ_PSN
                            | Abi.IBV_QP_TIMEOUT
                            | Abi.IBV_QP_RETRY_CNT
                            | Abi.IBV_QP_RNR_RETRY
                            | Abi.IBV_QP_MAX_QP_RD_ATOMIC);
        }
    }

    private void readyToReceive(long queuePair, VerbsAddress peer, int peersNumber, Notice.Terms agreed, int access) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF)
                    .setShort(Abi.IbvQpAttr.PKEY_INDEX, context.port.partition())
                    .setByte(Abi.IbvQpAttr.PORT_NUM, context.port.number())
                    .setInt(Abi.IbvQpAttr.QP_ACCESS_FLAGS, access)
                    .setInt(Abi.IbvQpAttr.PATH_MTU, agreed.mtu())
                    .setInt(Abi.IbvQpAttr.DEST_QP_NUM, peersNumber)
                    .setInt(Abi.IbvQpAttr.RQ_PSN, agreed.sequence())
                    .setByte(Abi.IbvQpAttr.MAX_DEST_RD_ATOMIC, access == 0 ? 1 : agreed.reads())
                    .setByte(Abi.IbvQpAttr.MIN_RNR_TIMER, context.settings.rnrTimer());
            routes.describe(peer, wanted, Abi.IbvQpAttr.AH_ATTR);
            domain.verbs.enter(
                    queuePair,
                    wanted,
                    Abi.IBV_QPS_INIT,
                    Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_ACCESS_FLAGS);
            domain.verbs.enter(
                    queuePair,
                    wanted,
                    Abi.IBV_QPS_RTR,
                    Abi.IBV_QP_AV
                            | Abi.IBV_QP_PATH_MTU
                            | Abi.IBV_QP_DEST_QPN
                            | Abi.IBV_QP_RQ_PSN
                            | Abi.IBV_QP_MAX_DEST_RD_ATOMIC
                            | Abi.IBV_QP_MIN_RNR_TIMER);
        }
    }

    /** Has the card do no more on a queue pair, and flush what it holds. A card that has failed does no more in any case. */
    void stop(long queuePair) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF).setInt(Abi.IbvQpAttr.QP_STATE, Abi.IBV_QPS_ERR);
            domain.verbs.get("ibv_modify_qp").call(queuePair, wanted.address(), Abi.IBV_QP_STATE, 0);
        }
    }

    boolean hasStopped(long queuePair) {
        try (Arena arena = Arena.ofConfined()) {
            Struct found = new Struct(arena, Abi.IbvQpAttr.SIZEOF);
            long ignored = new Struct(arena, Abi.IbvQpInitAttr.SIZEOF).address();
            return (int) domain.verbs.get("ibv_query_qp").call(queuePair, found.address(), Abi.IBV_QP_STATE, ignored)
                            != 0
                    || found.getInt(Abi.IbvQpAttr.QP_STATE) == Abi.IBV_QPS_ERR;
        }
    }

    /** Destroys a queue pair. Some drivers then remove its completions from their queue. */
    void destroy(long queuePair) {
        destroy.call(queuePair);
    }
}
