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

/** Where a rank runs, and so which fabric its job needs. */
public final class Placement {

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
        Info best = Fabric.require(hints.need(Capability.REMOTE_COMM));
        if (best.domainName().equals("lo")
                && hints.domainName().isEmpty()
                && hints.source().isEmpty()) {
            throw new FabricException(
                    Errno.ENODATA, "the ranks are on several hosts, but this one has no network besides loopback");
        }
        return best;
    }
}
