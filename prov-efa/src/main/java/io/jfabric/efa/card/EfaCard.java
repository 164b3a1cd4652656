package io.jfabric.efa.card;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Nic;
import io.jfabric.core.Failures;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.os.Log;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.spi.Setting;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Struct;
import io.jfabric.verbs.Topology;
import io.jfabric.verbs.Verbs;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An EFA card. */
public final class EfaCard implements Card {
    /** The name of the fabric, and the format of its addresses. */
    public static final String FABRIC = "efa";

    /** Whether writes with data take no posted receive. */
    public static final Setting<Boolean> UNSOLICITED_WRITES = Setting.flag(
            "FI_EFA_USE_UNSOLICITED_WRITE_RECV",
            true,
            "Take writes with data without a posted receive, on cards that can.");

    /** Whether two endpoints use one queue pair. */
    public static final Setting<Boolean> SHARE_QUEUE_PAIRS = Setting.flag(
            "FI_EFA_SHARE_QUEUE_PAIRS",
            false,
            "Give every two endpoints of a domain one queue pair of the card. C libfabric cannot reach such endpoints.");

    /** The only port of an EFA card. */
    static final int PORT = 1;

    private static final int MAX_PACKET = 64 << 10;
    private static final int MAX_RDMA = 1 << 30;

    /** What one endpoint pins before any buffer of the application's. */
    private static final long TRIAL_BYTES = 12 << 20;

    /**
     * The cards that can be used, and why there are no others.
     *
     * @param reason what to throw if there is none
     */
    public record Found(List<Card> cards, FabricException reason) {}

    /** The machine is looked at once, so that a card which cannot be used is warned of once. */
    private static final class Once {
        static final Found FOUND = search();
    }

    final Verbs verbs;
    final String name;
    final byte[] gid;
    final int sendDepth;
    final int receiveDepth;
    final int inlineSize;
    final boolean retriesRnr;
    final boolean hasLongEntries;
    final boolean hasUnsolicitedWrites;
    final int maxQueuePairs;
    final int maxHandles;
    final int maxCompletions;
    final int version;
    private final Attributes attributes;

    private EfaCard(ProtectionDomain card, String name, Struct efa, Arena arena) {
        verbs = card.verbs;
        this.name = name;
        Struct device = new Struct(arena, Abi.IbvDeviceAttr.SIZEOF);
        Struct port = new Struct(arena, Abi.IbvPortAttr.SIZEOF);
        Struct rawGid = new Struct(arena, 2 * Long.BYTES);
        verbs.get("ibv_query_device").require(card.context, device.address(), 0, 0);
        verbs.get("ibv_query_port").require(card.context, PORT, port.address(), 0);
        verbs.get("ibv_query_gid").require(card.context, PORT, 0, rawGid.address());
        int packetSize = Math.min(port.getInt(Abi.IbvPortAttr.MAX_MSG_SZ), MAX_PACKET);
        if (port.getInt(Abi.IbvPortAttr.STATE) != Abi.IBV_PORT_ACTIVE || packetSize < Attributes.MIN_PACKET_SIZE) {
            throw new FabricException(
                    Errno.ENOSYS, "its port is down, or its packets of " + packetSize + " bytes are too short");
        }
        gid = rawGid.bytes().toArray(JAVA_BYTE);
        sendDepth = efa.getInt(EfaAbi.EfadvDeviceAttr.MAX_SQ_WR);
        receiveDepth = efa.getInt(EfaAbi.EfadvDeviceAttr.MAX_RQ_WR);
        inlineSize = efa.getShort(EfaAbi.EfadvDeviceAttr.INLINE_BUF_SIZE);
        int can = efa.getInt(EfaAbi.EfadvDeviceAttr.DEVICE_CAPS);
        retriesRnr = (can & EfaAbi.EFADV_DEVICE_ATTR_CAPS_RNR_RETRY) != 0;
        hasLongEntries = (can & EfaAbi.EFADV_DEVICE_ATTR_CAPS_CQ_WITH_SGID) != 0;
        hasUnsolicitedWrites = (can & EfaAbi.EFADV_DEVICE_ATTR_CAPS_UNSOLICITED_WRITE_RECV) != 0;
        maxQueuePairs = device.getInt(Abi.IbvDeviceAttr.MAX_QP);
        maxHandles = device.getInt(Abi.IbvDeviceAttr.MAX_AH);
        maxCompletions = device.getInt(Abi.IbvDeviceAttr.MAX_CQE);
        int maxRdma =
                (int) Math.min(Integer.toUnsignedLong(efa.getInt(EfaAbi.EfadvDeviceAttr.MAX_RDMA_SIZE)), MAX_RDMA);
        version = device.getInt(Abi.IbvDeviceAttr.VENDOR_PART_ID);
        Attributes found = Attributes.of(FABRIC, name + "-rdm", packetSize)
                .with(Trait.PINS_MEMORY)
                .withDataSize(Integer.BYTES);
        if (maxRdma >= packetSize) {
            found = found.withMaxRdmaSize(maxRdma);
            found = (can & EfaAbi.EFADV_DEVICE_ATTR_CAPS_RDMA_READ) == 0 ? found : found.with(Trait.RDMA_READ);
            found = (can & EfaAbi.EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE) == 0 ? found : found.with(Trait.RDMA_WRITE);
        }
        attributes = found;
    }

    /** Returns this machine's cards. */
    public static Found find() {
        return Once.FOUND;
    }

    private static Found search() {
        List<Card> cards = new ArrayList<>();
        FabricException reason = new FabricException(Errno.ENODATA, "this machine has no EFA card");
        try {
            Verbs verbs = new Verbs("libefa.so.1");
            for (String name : verbs.names()) {
                try {
                    inspect(verbs, name).ifPresent(cards::add);
                } catch (OsException | FabricException e) {
                    if (name.startsWith("efa") || name.startsWith("rdmap")) { // the two names that udev gives them
                        reason = new FabricException(
                                Errno.ENODATA,
                                "the EFA card " + name + " cannot be used: " + e.getMessage(),
                                remedyFor(e),
                                e);
                        new Log("io.jfabric.efa").log(Level.WARNING, String.valueOf(reason.getMessage()));
                    }
                }
            }
        } catch (FabricException e) {
            reason = e;
        }
        return new Found(List.copyOf(cards), reason);
    }

    private static @Nullable String remedyFor(RuntimeException failure) {
        return switch (failure instanceof OsException os ? os.errno() : 0) {
            case OsException.ENOMEM -> "raise the limit on locked memory (ulimit -l)";
            case OsException.EACCES, OsException.EPERM, OsException.ENOENT ->
                "give this process its /dev/infiniband/uverbs file, and locked memory (ulimit -l)";
            default -> null;
        };
    }

    private static Optional<Card> inspect(Verbs verbs, String name) {
        try (Arena arena = Arena.ofConfined();
                Mapping trial = Mapping.anonymous(TRIAL_BYTES);
                ProtectionDomain card = new ProtectionDomain(verbs, name)) {
            Struct efa = new Struct(arena, EfaAbi.EfadvDeviceAttr.SIZEOF);
            if ((int) verbs.get("efadv_query_device").call(card.context, efa.address(), efa.size(), 0) != 0) {
                return Optional.empty(); // another make
            }
            var _ = verbs.get("efadv_create_cq");
            card.register(Memory.wrap(trial.segment()), Abi.IBV_ACCESS_LOCAL_WRITE)
                    .close();
            return Optional.of(new EfaCard(card, name, efa, arena));
        }
    }

    /** Tells whether {@code FI_EFA_IFACE} names this card. */
    public static boolean isNamed(Card card, List<String> names) {
        return names.isEmpty() || names.contains(((EfaCard) card).name);
    }

    /** Tells whether the endpoint at an address of this fabric may share its queue pair. */
    public static boolean sharesQueuePair(Address address) {
        return Seat.isShared(Identity.fromBytes(address.identity()).connectionId());
    }

    @Override
    public Attributes attributes() {
        return attributes;
    }

    @Override
    public void checkAddress(Address address) {
        Identity.check(address);
    }

    @Override
    public Optional<Nic> nic(Hints hints) {
        return Optional.of(new Topology(verbs.sysfs()).describe(name, maxQueuePairs, hints));
    }

    @Override
    public Context openContext(Info info) {
        try {
            return new EfaContext(this, info);
        } catch (OsException e) {
            throw refusal("a domain", e);
        }
    }

    FabricException refusal(String what, OsException cause) {
        return new FabricException(
                Failures.cannot("", cause).errno(),
                "cannot open " + what + " on " + name + ": " + cause.getMessage(),
                remedyFor(cause),
                cause);
    }
}
