package io.jfabric.runtime.launch;

import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a rank runs, and so which fabric its job needs. */
public final class Placement {
    /** The bridges of containers and virtual machines, which tend to have the same address on every host. */
    private static final Pattern LOCAL_BRIDGE = Pattern.compile("(docker|podman|virbr|lxcbr|lxdbr|cni|br-).*");

    private Placement() {}

    /** Returns a word that says where this rank runs, and which cards are nearest to it for some hints. */
    public static String ofThisRank(Hints hints) {
        return ofThisProcess() + CardChoice.nearest(hints);
    }

    /** Returns a word that is equal for processes that share a kernel and a network namespace, and so reach by shm. */
    private static String ofThisProcess() {
        try {
            String kernel =
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
            return kernel + "-"
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/net"))
                            .toString()
                            .replaceAll("\\D", "");
        } catch (IOException unknown) {
            return Long.toHexString(Linux.randomLong()); // efa still finds the ranks that are near
        }
    }

    /** Returns a number for each rank, which is equal for those that have the same place. */
    public static int[] hostNumbers(List<String> words) {
        Map<String, Integer> numbers = new HashMap<>();
        return words.stream()
                .mapToInt(word -> numbers.computeIfAbsent(CardChoice.placeIn(word), _ -> numbers.size()))
                .toArray();
    }

    /** Returns the best fabric and card for one rank of a job, from the words of all. */
    public static Info choose(Hints hints, List<String> words, int rank) {
        Info best = choose(hints, words.stream().map(CardChoice::placeIn).toList());
        return best.nic().isEmpty()
                ? best
                : CardChoice.choose(hints.provider(best.providerName()).fabric(best.fabricName()), best, words, rank);
    }

    /** Returns the best fabric for a job whose ranks are at some places. */
    public static Info choose(Hints hints, List<String> places) {
        if (places.stream().distinct().count() == 1) {
            return Fabric.require(hints);
        }
        Hints remote = hints.need(Capability.REMOTE_COMM);
        Info best = Fabric.require(remote);
        if (!best.domainName().equals("lo")
                || hints.domainName().isPresent()
                || hints.source().isPresent()) {
            return best;
        }
        String outward = defaultRoute("/proc/net/route", Placement::ofIpv4)
                .or(() -> defaultRoute("/proc/net/ipv6_route", Placement::ofIpv6))
                .or(Placement::firstInterface)
                .orElseThrow(() -> new FabricException(
                        Errno.ENODATA, "the ranks are on several hosts, but this one has no network besides loopback"));
        return Fabric.require(remote.domain(outward));
    }

    /** A default route: its interface, and its metric. */
    private record Route(String device, long metric) {}

    private static Optional<String> defaultRoute(String table, Function<String[], Stream<Route>> parser) {
        try {
            return Files.readAllLines(Path.of(table)).stream()
                    .map(line -> line.split("\\s+", -1))
                    .flatMap(parser)
                    .filter(route ->
                            !route.device().equals("*") && !route.device().equals("lo")) // those reject their packets
                    .min(Comparator.comparingLong(Route::metric))
                    .map(Route::device);
        } catch (IOException unknown) {
            return Optional.empty();
        }
    }

    /** The columns are interface, destination, gateway, flags, two counts, metric and mask. */
    private static Stream<Route> ofIpv4(String[] columns) {
        boolean isDefault = columns.length > 7 && columns[1].equals("00000000") && columns[7].equals("00000000");
        return isDefault ? Stream.of(new Route(columns[0], Long.parseLong(columns[6]))) : Stream.empty();
    }

    /** The columns are destination and its length, source and its length, gateway, metric, two counts, flags and interface. */
    private static Stream<Route> ofIpv6(String[] columns) {
        boolean isDefault = columns.length > 9 && columns[1].equals("00");
        return isDefault ? Stream.of(new Route(columns[9], Long.parseLong(columns[5], 16))) : Stream.empty();
    }

    private static Optional<String> firstInterface() {
        try {
            for (NetworkInterface candidate : NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparing((NetworkInterface one) ->
                                    LOCAL_BRIDGE.matcher(one.getName()).matches())
                            .thenComparingInt(NetworkInterface::getIndex))
                    .toList()) {
                if (candidate.isUp()
                        && candidate
                                .inetAddresses()
                                .anyMatch(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())) {
                    return Optional.of(candidate.getName());
                }
            }
            return Optional.empty();
        } catch (SocketException none) {
            return Optional.empty();
        }
    }
}
