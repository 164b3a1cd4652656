package io.jfabric.runtime.launch;

import java.util.List;

/** A slow way for the ranks of a job to tell each other one word, before they have a fabric. */
public interface Rendezvous extends AutoCloseable {
    /** Returns this process's rank. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /**
     * Gives a word to all ranks, and returns theirs in rank order.
     *
     * @param round 0 for the first exchange, and one more for each later one
     * @param word up to 1,000 characters of ASCII, without space or {@code =}
     */
    List<String> exchange(int round, String word, Deadline deadline);

    /** Has the other ranks ended, just before this process halts. */
    void abort(int code);

    /** Leaves after a failure, so that the launcher takes this process's exit for a crash. */
    default void desert() {}

    /** Tells the launcher that this rank ends in good order. */
    @Override
    void close();
}
