package io.jfabric.verbs;

import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Nic;
import io.jfabric.hmem.Hmem;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a machine's cards, cores and GPUs are, according to sysfs. What sysfs does not say counts as equally far. */
public final class Topology {
    /** More than the links between any two devices under one host bridge. */
    private static final int ACROSS_HOST_BRIDGES = 100;

    private final Path sysfs;

    private record Place(String name, Optional<String> pciAddress, OptionalInt numaNode, int queuePairs, int distance)
            implements Nic {}

    public Topology(Path sysfs) {
        this.sysfs = sysfs;
    }

    /** Describes a card, or throws a {@link FabricException} if the hints name a GPU that is not there. */
    public Nic describe(String card, int queuePairs, Hints hints) {
        int distance = hints.isNearCaller()
                ? fromCores(card, Linux.allowedCores())
                : hints.nearDevice()
                        .flatMap(Hmem::pciAddress)
                        .map(gpu -> fromDevice(card, gpu))
                        .orElse(0);
        Optional<Path> device = deviceOf(card);
        return new Place(card, device.map(path -> path.getFileName().toString()), nodeOf(device), queuePairs, distance);
    }

    /** Returns the firmware's distance from the nearest NUMA node that has one of some cores. */
    int fromCores(String card, BitSet cores) {
        OptionalInt home = nodeOf(deviceOf(card));
        return numbers(nodes().resolve("online")).stream()
                .filter(node ->
                        numbers(nodes().resolve("node" + node + "/cpulist")).intersects(cores))
                .map(node -> between(OptionalInt.of(node), home))
                .min()
                .orElse(0);
    }

    /** Returns the number of PCI links to a device under the same host bridge, and otherwise more, by the distance of their nodes. */
    int fromDevice(String card, String pciAddress) {
        Optional<Path> device = deviceOf(card);
        Optional<Path> other = real(sysfs.resolve("bus/pci/devices").resolve(pciAddress));
        if (device.isPresent() && other.isPresent()) {
            Path way = device.get().relativize(other.get());
            if (!way.toString().contains("pci")) { // as the directory of a host bridge is named
                return way.getNameCount();
            }
        }
        return ACROSS_HOST_BRIDGES + between(nodeOf(other), nodeOf(device));
    }

    /** A node's row of distances has a column for each node that is online. */
    private int between(OptionalInt from, OptionalInt to) {
        if (from.isEmpty() || to.isEmpty()) {
            return 0;
        }
        int column = numbers(nodes().resolve("online")).get(0, to.getAsInt()).cardinality();
        return Stream.of(read(nodes().resolve("node" + from.getAsInt() + "/distance"))
                        .split(" ", -1))
                .filter(word -> !word.isEmpty())
                .skip(column)
                .findFirst()
                .map(Integer::parseInt)
                .orElse(0);
    }

    private Path nodes() {
        return sysfs.resolve("devices/system/node");
    }

    private Optional<Path> deviceOf(String card) {
        return real(sysfs.resolve("class/infiniband").resolve(card).resolve("device"));
    }

    private static OptionalInt nodeOf(Optional<Path> device) {
        String node = device.map(path -> read(path.resolve("numa_node"))).orElse("");
        return node.matches("\\d+")
                ? OptionalInt.of(Integer.parseInt(node))
                : OptionalInt.empty(); // -1 stands for none
    }

    /** Reads a list such as {@code 0-23,48-71}. */
    private static BitSet numbers(Path file) {
        BitSet numbers = new BitSet();
        Pattern.compile("(\\d+)(?:-(\\d+))?")
                .matcher(read(file))
                .results()
                .forEach(range -> numbers.set(
                        Integer.parseInt(range.group(1)),
                        Integer.parseInt(range.group(range.group(2) == null ? 1 : 2)) + 1));
        return numbers;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException absent) {
            return "";
        }
    }

    private static Optional<Path> real(Path link) {
        try {
            return Optional.of(link.toRealPath());
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
