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
import java.util.List;
import java.util.Optional;

/** Where a rank runs, and so which fabric its job needs. */
public final class Placement {
    private Placement() {}

    /** Returns a word that is equal for processes that share a kernel and a network namespace, and so reach by shm. */
    public static String ofThisProcess() {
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
        String outward = defaultRoute()
                .or(Placement::firstInterface)
                .orElseThrow(() -> new FabricException(
                        Errno.ENODATA, "the ranks are on several hosts, but this one has no network besides loopback"));
        return Fabric.require(remote.domain(outward));
    }

    private static Optional<String> defaultRoute() {
        try {
            return Files.readAllLines(Path.of("/proc/net/route")).stream()
                    .map(line -> line.split("\\s+", -1))
                    .filter(route -> route.length > 7
                            && route[1].equals("00000000")
                            && route[7].equals("00000000")
                            && !route[0].equals("*"))
                    .map(route -> route[0])
                    .findFirst();
        } catch (IOException unknown) {
            return Optional.empty();
        }
    }

    private static Optional<String> firstInterface() {
        try {
            for (NetworkInterface candidate : NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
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
