package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** A slow way for the ranks of a job to tell each other one word, before they have a fabric. */
public abstract class Rendezvous implements AutoCloseable {
    final int rank;
    final int size;
    private int rounds;

    Rendezvous(int rank, int size) {
        if (rank < 0 || rank >= size) {
            throw new FabricException(
                    Errno.EINVAL, "a job of " + size + " has no rank " + rank + "; ranks count from 0");
        }
        this.rank = rank;
        this.size = size;
    }

    /** Returns this process's rank. */
    public final int rank() {
        return rank;
    }

    /** Returns the number of ranks. */
    public final int size() {
        return size;
    }

    /**
     * Gives a word to all ranks, and returns theirs in rank order.
     *
     * @param word up to 1,000 characters of ASCII, without space or {@code =}
     */
    public final List<String> exchange(String word, Deadline deadline) {
        return exchange(rounds++, word, deadline);
    }

    abstract List<String> exchange(int round, String word, Deadline deadline);

    /** Returns this host's address on the route by which it has met the other hosts, if that is known. */
    Optional<InetAddress> localAddress() {
        return Optional.empty();
    }

    /** Takes word that there will be no more exchanges. */
    public void endMeeting() {}

    static FabricException claimedTwice(int rank) {
        return new FabricException(
                Errno.EADDRINUSE,
                "two processes claim rank " + rank + " of one job",
                "give each job an id, a port or a directory of its own",
                null);
    }

    static FabricException sizesDiffer(int size, int other, int othersSize) {
        return new FabricException(
                Errno.EINVAL, "rank 0 has a job of " + size + ", and rank " + other + " one of " + othersSize);
    }

    /** Has the other ranks ended, just before this process halts. */
    public abstract void abort(int code);

    /** Tells the launcher that this rank ends in good order. */
    @Override
    public abstract void close();
}
