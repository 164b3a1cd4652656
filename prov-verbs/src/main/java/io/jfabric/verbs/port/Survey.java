package io.jfabric.verbs.port;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Struct;
import io.jfabric.verbs.Verbs;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ports that this host has now, as far as the settings allow them, and what is wrong with the cards that show none. */
public final class Survey {
    /** What one endpoint pins before any buffer of the application's. */
    private static final long TRIAL_BYTES = 4 << 20;

    private static final String MORE_LOCKED_MEMORY =
            "raise the limit on locked memory (ulimit -l) where the process starts; a launcher's limit is not the shell's";

    private final PortChoice choice;
    private final List<VerbsPort> ports = new ArrayList<>();
    private final List<FabricException> faults = new ArrayList<>();

    /** Looks at the host, or throws a {@link FabricException} if a setting is not valid. */
    public Survey(Map<String, String> settings) {
        choice = new PortChoice(settings);
        Verbs verbs;
        try {
            verbs = new Verbs();
        } catch (FabricException e) {
            knownToKernel(Path.of("/sys"))
                    .forEach(card -> faults.add(cannotUse(card, e.reason(), "install rdma-core 44 or later")));
            return;
        }
        List<String> cards = verbs.names();
        cards.stream().filter(choice::allowsPartOf).forEach(card -> inspect(verbs, card));
        knownToKernel(verbs.sysfs()).stream()
                .filter(card -> !cards.contains(card))
                .forEach(card -> faults.add(cannotUse(
                        card,
                        "the kernel has it, but libibverbs does not list it",
                        "install its driver library (ibverbs-providers), and give this process /dev/infiniband")));
    }

    /** Returns all ports, whatever their state. */
    public List<VerbsPort> ports() {
        return List.copyOf(ports);
    }

    /** Returns why some cards cannot be used at all. */
    public List<FabricException> faults() {
        return List.copyOf(faults);
    }

    /** Returns the ports to offer. InfiniBand and Ethernet cannot reach each other, so unless the user has chosen, a host with both uses the first. */
    public List<VerbsPort> usable() {
        List<VerbsPort> all =
                ports.stream().filter(port -> port.obstacle().isEmpty()).toList();
        boolean takesEthernet = choice.namesPorts() || all.stream().allMatch(VerbsPort::isEthernet);
        return all.stream().filter(port -> takesEthernet || !port.isEthernet()).toList();
    }

    /** Returns why no port is usable. */
    public FabricException reason() {
        return Stream.concat(faults.stream(), ports.stream().flatMap(port -> port.obstacle().stream()))
                .findFirst()
                .orElseGet(() -> new FabricException(
                        Errno.ENODATA,
                        choice.namesPorts()
                                ? "FI_VERBS_DEVICE_NAME and FI_VERBS_IFACE name no InfiniBand or RoCE port of this machine"
                                : "this machine has no InfiniBand or RoCE card"));
    }

    /** Returns what to do about a refusal of the system, if that is known. */
    public static @Nullable String remedyFor(OsException refusal) {
        return switch (refusal.errno()) {
            case OsException.ENOMEM, OsException.EPERM -> MORE_LOCKED_MEMORY;
            case OsException.EACCES, OsException.ENOENT -> "give this process the card's file in /dev/infiniband";
            case OsException.EMFILE, OsException.ENFILE -> "raise the limit on open files (ulimit -n)";
            default -> null;
        };
    }

    private List<String> knownToKernel(Path sysfs) {
        try (Stream<Path> cards = Files.list(sysfs.resolve("class/infiniband"))) {
            return cards.filter(card -> !Files.exists(card.resolve("device/driver/module/drivers/pci:efa")))
                    .map(card -> card.getFileName().toString())
                    .filter(card -> !card.startsWith("efa") && choice.allowsPartOf(card))
                    .sorted()
                    .toList();
        } catch (IOException noSuchClass) {
            return List.of();
        }
    }

    private static FabricException cannotUse(String name, String why, @Nullable String remedy) {
        return new FabricException(Errno.ENODATA, name + " cannot be used: " + why, remedy, null);
    }

    private void inspect(Verbs verbs, String card) {
        int transport = verbs.transport(card);
        if (transport == Abi.IBV_TRANSPORT_IWARP) {
            faults.add(cannotUse(
                    card, "it speaks iWARP, whose connections need librdmacm", "switch the card to RoCE, or use tcp"));
        } else if (transport == Abi.IBV_TRANSPORT_IB) {
            try (Arena arena = Arena.ofConfined();
                    ProtectionDomain domain = new ProtectionDomain(verbs, card)) {
                inspect(domain, card, arena);
            } catch (OsException e) {
                faults.add(cannotUse(card, String.valueOf(e.getMessage()), remedyFor(e)));
            } catch (FabricException e) {
                faults.add(cannotUse(card, e.reason(), e.remedy().orElse(null)));
            }
        }
    }

    private void inspect(ProtectionDomain domain, String card, Arena arena) {
        Struct device = new Struct(arena, Abi.IbvDeviceAttr.SIZEOF);
        domain.verbs.get("ibv_query_device").require(domain.context, device.address(), 0, 0);
        if (device.getInt(Abi.IbvDeviceAttr.MAX_SRQ) == 0) {
            throw new FabricException(Errno.ENOSYS, "it has no shared receive queues", "use tcp", null);
        }
        try (Mapping trial = Mapping.anonymous(TRIAL_BYTES)) {
            domain.register(Memory.wrap(trial.segment()), Abi.IBV_ACCESS_LOCAL_WRITE)
                    .close();
        }
        List<Struct> all = new ArrayList<>();
        for (int number = 1; number <= device.getByte(Abi.IbvDeviceAttr.PHYS_PORT_CNT); number++) {
            all.add(new Struct(arena, Abi.IbvPortAttr.SIZEOF));
            domain.verbs
                    .get("ibv_query_port")
                    .require(domain.context, number, all.getLast().address(), 0);
        }
        int gids = all.stream()
                .mapToInt(port -> port.getInt(Abi.IbvPortAttr.GID_TBL_LEN))
                .sum();
        for (int number = 1; number <= all.size(); number++) {
            if (choice.allows(card, number)) {
                Struct port = all.get(number - 1);
                ports.add(describe(
                        domain,
                        card,
                        number,
                        all.size() == 1 ? card : card + ":" + number,
                        port,
                        limits(device, port, gids)));
            }
        }
    }

    private static VerbsPort.Limits limits(Struct device, Struct port, int gids) {
        return new VerbsPort.Limits(
                device.getInt(Abi.IbvDeviceAttr.MAX_QP),
                device.getInt(Abi.IbvDeviceAttr.MAX_QP_WR),
                device.getInt(Abi.IbvDeviceAttr.MAX_SRQ_WR),
                device.getInt(Abi.IbvDeviceAttr.MAX_CQE),
                device.getInt(Abi.IbvDeviceAttr.MAX_QP_INIT_RD_ATOM),
                device.getInt(Abi.IbvDeviceAttr.MAX_QP_RD_ATOM),
                (int) Math.min(Integer.toUnsignedLong(port.getInt(Abi.IbvPortAttr.MAX_MSG_SZ)), 1 << 30),
                gids);
    }

    private VerbsPort describe(
            ProtectionDomain domain, String card, int number, String name, Struct port, VerbsPort.Limits limits) {
        int state = port.getInt(Abi.IbvPortAttr.STATE);
        boolean isEthernet = port.getByte(Abi.IbvPortAttr.LINK_LAYER) == Abi.IBV_LINK_LAYER_ETHERNET;
        Optional<Gid> gid = choice.gid(Gid.tableOf(domain.verbs, domain.context, number, limits.gids()));
        int partition = isEthernet
                ? 0
                : choice.partition(partitionKeys(domain, number, port.getShort(Abi.IbvPortAttr.PKEY_TBL_LEN)));
        return new VerbsPort(
                card,
                number,
                name,
                state,
                isEthernet,
                port.getInt(Abi.IbvPortAttr.ACTIVE_MTU),
                isEthernet ? 0 : port.getShort(Abi.IbvPortAttr.LID),
                isEthernet || (port.getByte(Abi.IbvPortAttr.FLAGS) & Abi.IBV_QPF_GRH_REQUIRED) != 0,
                gid,
                partition,
                limits,
                Optional.ofNullable(obstacle(name, state, isEthernet, gid.isPresent(), partition)));
    }

    private @Nullable FabricException obstacle(
            String name, int state, boolean isEthernet, boolean hasGid, int partition) {
        if (state == Abi.IBV_PORT_INIT || state == Abi.IBV_PORT_ARMED) {
            return cannotUse(name, "no subnet manager has activated its port", "start one, such as opensm");
        }
        if (state != Abi.IBV_PORT_ACTIVE) {
            return cannotUse(
                    name,
                    "its port is down",
                    isEthernet
                            ? "check the cable, and bring its network interface up (ip link set NAME up)"
                            : "check the cable and the switch");
        }
        if (!hasGid) {
            return choice.narrowsGids(isEthernet)
                    ? cannotUse(
                            name,
                            "it has no GID that FI_VERBS_GID_IDX and FI_VERBS_IFACE allow",
                            "correct those settings, or unset them")
                    : cannotUse(name, "it has no GID", "give its network interface an IP address");
        }
        return partition < 0
                ? cannotUse(
                        name,
                        "it is in no partition that FI_VERBS_PKEY allows",
                        "correct that setting, or have the subnet manager add the port")
                : null;
    }

    private static List<Integer> partitionKeys(ProtectionDomain domain, int port, int count) {
        try (Arena arena = Arena.ofConfined()) {
            Routine query = domain.verbs.get("ibv_query_pkey");
            MemorySegment key = arena.allocate(JAVA_SHORT);
            return IntStream.range(0, count)
                    .mapToObj(index -> (int) query.call(domain.context, port, index, key.address()) == 0
                            ? Short.toUnsignedInt(key.get(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 0))
                            : 0)
                    .toList();
        }
    }
}
