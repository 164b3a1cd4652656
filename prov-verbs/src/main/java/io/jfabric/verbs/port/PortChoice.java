package io.jfabric.verbs.port;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.spi.Setting;
import io.jfabric.verbs.Abi;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the settings say about which ports to use, and how. */
public final class PortChoice {
    private static final Setting<String> DEVICES = Setting.text(
            "FI_VERBS_DEVICE_NAME",
            "all",
            "The cards or ports to use, such as mlx5_0 or mlx4_0:2, separated by commas.");
    private static final Setting<String> INTERFACES = Setting.text(
            "FI_VERBS_IFACE",
            "all",
            "On RoCE, the network interfaces or subnets whose GIDs may be used, separated by commas.");
    private static final Setting<String> GID_INDEX =
            Setting.text("FI_VERBS_GID_IDX", "auto", "The index of the GID to use.");
    private static final Setting<String> PARTITION =
            Setting.text("FI_VERBS_PKEY", "auto", "On InfiniBand, the partition key to use, such as 0x8001.");

    /** The settings. */
    public static final List<Setting<?>> SETTINGS = List.of(DEVICES, INTERFACES, GID_INDEX, PARTITION);

    private static final int FULL_MEMBER = 0x8000;
    private static final int MAX_NUMBER = 0xffff;

    private final List<String> devices;
    private final List<String> interfaces;
    private final OptionalInt gidIndex;
    private final OptionalInt partitionKey;

    PortChoice(Map<String, String> inCode) {
        devices = words(DEVICES.get(inCode));
        interfaces = words(INTERFACES.get(inCode));
        gidIndex = number(GID_INDEX, inCode);
        partitionKey = number(PARTITION, inCode);
    }

    private static List<String> words(String list) {
        return Stream.of(list.split(",", -1))
                .map(String::strip)
                .filter(word -> !word.isEmpty() && !word.equalsIgnoreCase("all"))
                .toList();
    }

    private static OptionalInt number(Setting<String> setting, Map<String, String> inCode) {
        String text = setting.get(inCode).strip().toLowerCase(Locale.ROOT);
        if (text.equals("auto")) {
            return OptionalInt.empty();
        }
        int number = text.matches("0x[0-9a-f]{1,4}")
                ? Integer.decode(text)
                : text.matches("\\d{1,5}") ? Integer.parseInt(text) : -1;
        if (number < 0 || number > MAX_NUMBER) {
            throw new FabricException(
                    Errno.EINVAL,
                    setting + " is '" + text + "', but must be auto or a number up to " + MAX_NUMBER,
                    "correct that setting, or unset it",
                    null);
        }
        return OptionalInt.of(number);
    }

    /** Tells whether the user has said which ports to use. */
    boolean namesPorts() {
        return !devices.isEmpty() || !interfaces.isEmpty();
    }

    boolean allows(String card, int port) {
        return devices.isEmpty()
                || devices.stream()
                        .anyMatch(word -> word.equalsIgnoreCase(card) || word.equalsIgnoreCase(card + ":" + port));
    }

    boolean allowsPartOf(String card) {
        return devices.isEmpty() || devices.stream().anyMatch(word -> word.split(":", -1)[0].equalsIgnoreCase(card));
    }

    /** Tells whether some of a table's entries are ruled out. */
    boolean narrowsGids(boolean isEthernet) {
        return gidIndex.isPresent() || (isEthernet && !interfaces.isEmpty());
    }

    Optional<Gid> gid(List<Gid> table) {
        return Gid.best(table.stream()
                .filter(gid -> gidIndex.orElse(gid.index()) == gid.index())
                .filter(gid -> gid.type() == Abi.IBV_GID_TYPE_IB
                        || interfaces.isEmpty()
                        || interfaces.stream().anyMatch(gid::isNamedBy)));
    }

    /** Returns the index of the partition to use, or -1. Two limited members cannot talk to each other, so a full one comes first. */
    int partition(List<Integer> keys) {
        return IntStream.range(0, keys.size())
                .filter(index -> (keys.get(index) & ~FULL_MEMBER) != 0)
                .filter(index -> ((partitionKey.orElse(keys.get(index)) ^ keys.get(index)) & ~FULL_MEMBER) == 0)
                .boxed()
                .min(Comparator.comparing((Integer index) -> (keys.get(index) & FULL_MEMBER) == 0)
                        .thenComparing(index -> index))
                .orElse(-1);
    }
}
