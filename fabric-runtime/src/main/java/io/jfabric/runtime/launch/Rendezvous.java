package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.util.List;

/** A slow way for the ranks of a job to tell each other one word, before they have a fabric. */
public abstract class Rendezvous implements AutoCloseable {
    final int rank;
    final int size;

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
     * @param round 0 for the first exchange, and one more for each later one
     * @param word up to 1,000 characters of ASCII, without space or {@code =}
     */
    public abstract List<String> exchange(int round, String word, Deadline deadline);

    /** Has the other ranks ended, just before this process halts. */
    public abstract void abort(int code);

    /** Leaves after a failure, so that the launcher takes this process's exit for a crash. */
    public void desert() {}

    /** Tells the launcher that this rank ends in good order. */
    @Override
    public abstract void close();
}
