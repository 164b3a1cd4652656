package io.jfabric.runtime.launch;

import static java.util.Objects.requireNonNull;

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
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where the ranks of a job run, and so which fabric this one uses.
 *
 * @param hosts a number for each rank, which is equal for those that share a kernel and a network namespace, and so reach by shm
 * @param isCrowded whether more ranks may run on this one's cores than those can run at once
 */
@SuppressWarnings("ArrayRecordComponent") // it is never compared
public record Placement(Info info, int[] hosts, boolean isCrowded) {
    /** What a rank tells the others. Its {@code cores} are a hash of its kernel and of those that it may run on. */
    private record Seat(int cores, boolean wantsCard, String place) {
        String word() {
            return cores + "/" + wantsCard + "/" + place;
        }

        static Seat parse(String word) {
            String[] parts = word.split("/", 3);
            return new Seat(Integer.parseInt(parts[0]), Boolean.parseBoolean(parts[1]), parts[2]);
        }
    }

    /** Has the ranks tell each other where they are. All of them call this. */
    public static Placement agree(Rendezvous ranks, Hints hints, Deadline deadline) {
        String place = ofThisProcess();
        BitSet cores = Linux.allowedCores();
        Info onOneHost = Fabric.require(hints);
        Seat own = new Seat(
                CardChoice.hostIn(place).hashCode() ^ cores.hashCode(),
                onOneHost.nic().isPresent(),
                place);
        List<Seat> seats =
                ranks.exchange(own.word(), deadline).stream().map(Seat::parse).toList();
        Map<String, Integer> numbers = new HashMap<>();
        int[] hosts = new int[seats.size()];
        int rivals = 0;
        boolean hasCards = false;
        for (int rank = 0; rank < hosts.length; rank++) {
            Seat seat = seats.get(rank);
            numbers.putIfAbsent(seat.place(), numbers.size());
            hosts[rank] = requireNonNull(numbers.get(seat.place()));
            rivals += seat.cores() == own.cores() ? 1 : 0;
            hasCards |= seat.wantsCard();
        }
        boolean isCrowded = rivals > cores.cardinality();
        Info best = numbers.size() == 1
                ? onOneHost
                : betweenHosts(ranks, hints.need(Capability.REMOTE_COMM), hosts, deadline);
        if (numbers.size() == 1 && !hasCards) {
            return new Placement(best, hosts, isCrowded); // and spares the start the search for cards
        }
        List<String> cards = ranks.exchange(place + CardChoice.nearest(hints), deadline);
        Hints chosen = hints.provider(best.providerName()).fabric(best.fabricName());
        return new Placement(
                best.nic().isEmpty() ? best : CardChoice.choose(chosen, best, cards, ranks.rank()), hosts, isCrowded);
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
