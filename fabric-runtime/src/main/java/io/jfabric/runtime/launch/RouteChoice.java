package io.jfabric.runtime.launch;

import static java.util.Objects.requireNonNull;

import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.spi.Setting;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the address that a rank's TCP endpoints take in a job of several hosts. That is the one by which its host has
 * met the others, if there is one. Otherwise it is one that no other host has: if possible in a subnet that all hosts
 * are in, and on the provider's own choice of interface.
 */
final class RouteChoice {
    private static final Setting<String> INTERFACES = Setting.text("FI_EFA_IFACE", "all", "");

    /** As many as fit in a word of the rendezvous. */
    private static final int MAX_ADDRESSES = 16;

    /** What stands for the prefix's length after the address by which a host has met the others. */
    private static final int MET = -1;

    private RouteChoice() {}

    /** An address of a host, and the length of its subnet's prefix. */
    record Route(InetAddress address, int prefix) {
        static Route parse(String text) {
            String[] parts = text.split("/", -1);
            return new Route(InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1]));
        }

        String literal() {
            return address.getHostAddress().replaceFirst("%.*", "");
        }

        boolean reaches(Route other) {
            byte[] ours = address.getAddress();
            byte[] theirs = other.address.getAddress();
            return ours.length == theirs.length
                    && new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength()
                            <= Byte.SIZE * ours.length - prefix;
        }

        @Override
        public String toString() {
            return literal() + "/" + prefix;
        }
    }

    /** Returns this rank's word: its routes, the most promising first. It has none if its user has chosen, or if it does not use TCP. */
    static String wordOf(Hints hints, Info best, Optional<InetAddress> met) {
        try {
            NetworkInterface usual = NetworkInterface.getByName(best.domainName());
            if (usual == null
                    || hints.domainName().isPresent()
                    || hints.source().isPresent()
                    || !Set.of("", "all")
                            .contains(INTERFACES.get(hints.settings()).toLowerCase(Locale.ROOT))) {
                return ",";
            }
            List<Route> routes = new ArrayList<>(
                    met.map(address -> new Route(address, MET)).stream().toList());
            routes.addAll(routesOf(usual));
            for (NetworkInterface other : Collections.list(NetworkInterface.getNetworkInterfaces())) {
                routes.addAll(other.isUp() && !other.equals(usual) ? routesOf(other) : List.of());
            }
            return routes.stream().limit(MAX_ADDRESSES).map(Route::toString).collect(Collectors.joining(",", ",", ""));
        } catch (SocketException unknown) {
            return ",";
        }
    }

    private static List<Route> routesOf(NetworkInterface device) {
        return device.getInterfaceAddresses().stream()
                .map(each -> new Route(each.getAddress(), each.getNetworkPrefixLength()))
                .filter(route -> !route.address.isLoopbackAddress()
                        && (route.address instanceof Inet4Address || !route.address.isLinkLocalAddress()))
                .sorted(Comparator.comparing(route -> !(route.address instanceof Inet4Address)))
                .toList();
    }

    /** Returns the hints that give a rank its route, from the words of all ranks and the numbers of their hosts. */
    static Hints apply(Hints hints, List<String> words, int[] hosts, int rank) {
        return choose(words, hosts, rank)
                .map(route -> hints.set(INTERFACES.name(), route.literal()))
                .orElse(hints);
    }

    static Optional<Route> choose(List<String> words, int[] hosts, int rank) {
        Map<Integer, Set<Route>> byHost = new HashMap<>();
        for (int other = 0; other < hosts.length; other++) {
            byHost.computeIfAbsent(hosts[other], _ -> new LinkedHashSet<>()).addAll(parse(words.get(other)));
        }
        Set<Route> ours = requireNonNull(byHost.remove(hosts[rank]));
        Set<InetAddress> taken = byHost.values().stream()
                .flatMap(Set::stream)
                .map(Route::address)
                .collect(Collectors.toSet());
        return ours.stream()
                .filter(route -> !parse(words.get(rank)).isEmpty() && !taken.contains(route.address))
                .min(Comparator.comparing((Route route) -> route.prefix != MET)
                        .thenComparing(route -> !byHost.values().stream()
                                .allMatch(theirs -> theirs.stream().anyMatch(route::reaches))));
    }

    private static List<Route> parse(String word) {
        return Stream.of(word.split(",", -1))
                .filter(text -> !text.isEmpty())
                .map(Route::parse)
                .toList();
    }
}
