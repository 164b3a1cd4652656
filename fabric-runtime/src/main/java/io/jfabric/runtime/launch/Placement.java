package io.jfabric.runtime.launch;

import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where the ranks of a job run, and so which fabric this one uses.
 *
 * @param hosts a number for each rank, which is equal for those that share a kernel and a network namespace, and so reach by shm
 */
@SuppressWarnings("ArrayRecordComponent") // it is never compared
public record Placement(Info info, int[] hosts) {
    /** Has the ranks tell each other where they are. All of them call this. */
    public static Placement agree(Rendezvous ranks, Hints hints, Deadline deadline) {
        List<String> words = ranks.exchange(ofThisProcess() + CardChoice.nearest(hints), deadline);
        Map<String, Integer> numbers = new HashMap<>();
        int[] hosts = words.stream()
                .mapToInt(word -> numbers.computeIfAbsent(CardChoice.placeIn(word), _ -> numbers.size()))
                .toArray();
        Info best = numbers.size() == 1
                ? Fabric.require(hints)
                : betweenHosts(ranks, hints.need(Capability.REMOTE_COMM), hosts, deadline);
        return new Placement(
                best.nic().isEmpty()
                        ? best
                        : CardChoice.choose(
                                hints.provider(best.providerName()).fabric(best.fabricName()),
                                best,
                                words,
                                ranks.rank()),
                hosts);
    }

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

    private static Info betweenHosts(Rendezvous ranks, Hints hints, int[] hosts, Deadline deadline) {
        List<String> routes =
                ranks.exchange(RouteChoice.wordOf(hints, Fabric.require(hints), ranks.localAddress()), deadline);
        Info best = Fabric.require(RouteChoice.apply(hints, routes, hosts, ranks.rank()));
        if (best.domainName().equals("lo")
                && hints.domainName().isEmpty()
                && hints.source().isEmpty()) {
            throw new FabricException(
                    Errno.ENODATA, "the ranks are on several hosts, but this one has no network besides loopback");
        }
        return best;
    }
}
