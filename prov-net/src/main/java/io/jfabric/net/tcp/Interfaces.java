package io.jfabric.net.tcp;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The host's network interfaces, and the address that an endpoint takes on each. */
final class Interfaces {
    /** An interface's name, and one of its addresses. */
    record Choice(String name, InetAddress address) {}

    static final Choice LOOPBACK = new Choice("lo", InetAddress.getLoopbackAddress());

    /** The bridges of containers and virtual machines, which tend to have the same address on every host. */
    private static final Pattern LOCAL_BRIDGE = Pattern.compile("(docker|podman|virbr|lxcbr|lxdbr|cni|br-).*");

    private record Route(String device, long metric, boolean isDefault) {}

    private Interfaces() {}

    /** Returns the interfaces that a name, an IP address or a subnet such as {@code 10.0.0.0/8} stands for. */
    static List<Choice> find(String name) {
        if (name.equals(LOOPBACK.name())) {
            return List.of(LOOPBACK);
        }
        List<Choice> named = choose(device -> device.getName().equals(name), _ -> true);
        return named.isEmpty() && name.matches(".*/.*|[\\d.]+|.*:.*:.*") ? choose(_ -> true, subnet(name)) : named;
    }

    private static Predicate<InetAddress> subnet(String text) {
        try {
            String[] parts = text.split("\\s*/\\s*", 2);
            byte[] network = InetAddress.ofLiteral(parts[0]).getAddress();
            int hostBits = parts.length == 1 ? 0 : Byte.SIZE * network.length - Integer.parseUnsignedInt(parts[1]);
            if (hostBits < 0 || hostBits > Byte.SIZE * network.length || !parts[0].matches(".*:.*|(\\d+\\.){3}\\d+")) {
                throw new IllegalArgumentException("its address or its length is wrong");
            }
            return address -> address.getAddress().length == network.length
                    && new BigInteger(1, address.getAddress())
                                    .xor(new BigInteger(1, network))
                                    .bitLength()
                            <= hostBits;
        } catch (IllegalArgumentException e) {
            throw new FabricException(
                    Errno.EINVAL, "'" + text + "' in FI_EFA_IFACE is not a subnet such as 10.0.0.0/16 or fd00::/8", e);
        }
    }

    /** Returns the interface by which other hosts are likeliest to reach this one, or loopback if there is no other. */
    static Choice outward() {
        List<Route> routes = routes();
        return Stream.concat(
                        routes.stream().filter(Route::isDefault).flatMap(route -> find(route.device()).stream()),
                        choose(device -> isUp(device, routes), address -> !address.isLinkLocalAddress()).stream())
                .filter(choice -> !choice.address().isLoopbackAddress())
                .findFirst()
                .orElse(LOOPBACK);
    }

    /** Returns the interface that has an address, or else loopback. */
    static Choice having(InetAddress address) {
        return choose(_ -> true, address::equals).stream().findFirst().orElse(LOOPBACK);
    }

    /** Returns the best address that suits of each interface that suits, with the bridges last. */
    private static List<Choice> choose(Predicate<NetworkInterface> devices, Predicate<InetAddress> addresses) {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(device -> Stream.concat(Stream.of(device), device.subInterfaces()))
                    .filter(devices)
                    .sorted(Comparator.comparing(Interfaces::isBridge).thenComparingInt(NetworkInterface::getIndex))
                    .flatMap(device -> device
                            .inetAddresses()
                            .filter(address -> address instanceof Inet4Address || !address.isLinkLocalAddress())
                            .filter(addresses)
                            .min(Comparator.comparing(Inet6Address.class::isInstance))
                            .map(address -> new Choice(device.getName(), address))
                            .stream())
                    .toList();
        } catch (SocketException none) {
            return List.of();
        }
    }

    /** Tells whether the interface with a name is known to be down. */
    static boolean isDown(String name) {
        return !choose(device -> device.getName().equals(name) && !isUp(device, routes()), _ -> true)
                .isEmpty();
    }

    /** The kernel shows a new link as running up to a second later than its routes. A bridge without guests has routes too. */
    private static boolean isUp(NetworkInterface device, List<Route> routes) {
        try {
            return device.isUp()
                    || (!isBridge(device)
                            && routes.stream().anyMatch(route -> route.device().equals(device.getName())));
        } catch (SocketException hasGone) {
            return false;
        }
    }

    private static boolean isBridge(NetworkInterface device) {
        return LOCAL_BRIDGE.matcher(device.getName()).matches();
    }

    /** Returns the routes of IPv4 and then those of IPv6, each best first. */
    private static List<Route> routes() {
        return Stream.concat(routes("route", Interfaces::ofIpv4), routes("ipv6_route", Interfaces::ofIpv6))
                .toList();
    }

    private static Stream<Route> routes(String table, Function<String[], Stream<Route>> parser) {
        try {
            return Files.readAllLines(Path.of("/proc/net", table)).stream()
                    .map(line -> line.split("\\s+", -1))
                    .flatMap(parser)
                    .sorted(Comparator.comparingLong(Route::metric));
        } catch (IOException unknown) {
            return Stream.empty();
        }
    }

    /** The columns are interface, destination, gateway, flags, two counts, metric and mask. */
    private static Stream<Route> ofIpv4(String[] columns) {
        return columns.length > 7 && columns[6].matches("\\d+")
                ? Stream.of(new Route(columns[0], Long.parseLong(columns[6]), columns[7].equals("00000000")))
                : Stream.empty();
    }

    /** The columns are destination and its length, source and its length, gateway, metric, two counts, flags and interface. */
    private static Stream<Route> ofIpv6(String[] columns) {
        return columns.length > 9
                ? Stream.of(new Route(columns[9], Long.parseLong(columns[5], 16), columns[1].equals("00")))
                : Stream.empty();
    }
}
