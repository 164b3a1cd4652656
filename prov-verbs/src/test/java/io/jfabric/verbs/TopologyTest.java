package io.jfabric.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.Nic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On made-up trees with the shape of large instances. */
class TopologyTest {
    @TempDir
    private Path sysfs;

    private void node(int number, String cores, String distances) throws IOException {
        Path node = Files.createDirectories(sysfs.resolve("devices/system/node/node" + number));
        Files.writeString(node.resolve("cpulist"), cores + "\n");
        Files.writeString(node.resolve("distance"), distances + "\n");
        Files.writeString(
                node.resolveSibling("online"),
                (number == 0 ? "" : ",") + number,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private Path device(String path, int node) throws IOException {
        Path device = Files.createDirectories(sysfs.resolve("devices").resolve(path));
        Files.writeString(device.resolve("numa_node"), node + "\n");
        return Files.createSymbolicLink(
                Files.createDirectories(sysfs.resolve("bus/pci/devices")).resolve(device.getFileName()), device);
    }

    private void card(int number, String path, int node) throws IOException {
        Files.createSymbolicLink(
                Files.createDirectories(sysfs.resolve("class/infiniband/card" + number))
                        .resolve("device"),
                device(path, node));
    }

    private static List<Integer> nearest(int cards, ToIntFunction<String> distance) {
        int least = IntStream.range(0, cards)
                .map(card -> distance.applyAsInt("card" + card))
                .min()
                .orElseThrow();
        return IntStream.range(0, cards)
                .filter(card -> distance.applyAsInt("card" + card) == least)
                .boxed()
                .toList();
    }

    private List<Integer> nearestToCores(int cards, int... cores) {
        BitSet allowed = new BitSet();
        IntStream.of(cores).forEach(allowed::set);
        return nearest(cards, card -> new Topology(sysfs).fromCores(card, allowed));
    }

    /** Like p4d: two sockets, and four host bridges with a card and two GPUs each. */
    @Test
    void fourCardsBesideTheirGpus() throws IOException {
        node(0, "0-23,48-71", "10 21");
        node(1, "24-47,72-95", "21 10");
        List<String> buses = List.of("10", "20", "90", "a0");
        for (int i = 0; i < 4; i++) {
            card(i, "pci0000:%s/0000:%1$s:1b.0".formatted(buses.get(i)), i / 2);
            device("pci0000:%s/0000:%1$s:1d.0".formatted(buses.get(i)), i / 2);
        }
        device("pci0000:80/0000:80:1a.0", 1);
        Topology topology = new Topology(sysfs);
        assertThat(nearestToCores(4, 50)).containsExactly(0, 1);
        assertThat(nearestToCores(4, 24, 95)).containsExactly(2, 3);
        assertThat(nearestToCores(4, 23, 24)).hasSize(4);
        assertThat(nearest(4, card -> topology.fromDevice(card, "0000:90:1d.0")))
                .containsExactly(2);
        assertThat(nearest(4, card -> topology.fromDevice(card, "0000:80:1a.0")))
                .containsExactly(2, 3);
        Nic last = topology.describe("card3", 256, Hints.rdm());
        assertThat(last.pciAddress()).contains("0000:a0:1b.0");
        assertThat(last.numaNode()).hasValue(1);
    }

    /** Like p5: eight PCI switches with four cards and a GPU each, here two to a host bridge. */
    @Test
    void thirtyTwoCardsBehindSwitches() throws IOException {
        node(0, "0-47", "10 32");
        node(1, "48-95", "32 10");
        for (int group = 0; group < 8; group++) {
            String below = "pci0000:%02x/0000:%1$02x:0%d.0/0000:%02x:00.0/0000:%3$02x:01."
                    .formatted(group / 2, group % 2, 0x10 + group);
            for (int port = 0; port < 4; port++) {
                card(4 * group + port, below + "%d/0000:%02x:00.0".formatted(port, 0x40 + 4 * group + port), group / 4);
            }
            device(below + "4/0000:%02x:00.0".formatted(0x80 + group), group / 4);
        }
        assertThat(nearest(32, card -> new Topology(sysfs).fromDevice(card, "0000:85:00.0")))
                .containsExactly(20, 21, 22, 23);
        assertThat(nearestToCores(32, 48)).hasSize(16).startsWith(16);
    }

    /** Like hpc6id, whose nodes outnumber its cards; here with a gap in their numbers. */
    @Test
    void aNodeWithoutACardTakesThatOfItsSocket() throws IOException {
        node(0, "0-15", "10 11 21 21");
        node(1, "16-31", "11 10 21 21");
        node(4, "32-47", "21 21 10 11");
        node(5, "48-63", "21 21 11 10");
        card(0, "pci0000:00/0000:00:06.0", 0);
        card(1, "pci0000:80/0000:80:06.0", 4);
        assertThat(nearestToCores(2, 16)).containsExactly(0);
        assertThat(nearestToCores(2, 63)).containsExactly(1);
    }

    @Test
    void whatTheSystemDoesNotSayIsUnknownAndEquallyFar() throws IOException {
        card(0, "pci0000:00/0000:00:06.0", -1);
        assertThat(nearestToCores(2, 0)).hasSize(2);
        assertThat(new Topology(sysfs)
                        .describe("card0", 1, Hints.rdm().nearCaller())
                        .numaNode())
                .isEmpty();
        assertThat(new Topology(sysfs).describe("card1", 1, Hints.rdm()).pciAddress())
                .isEmpty();
    }
}
