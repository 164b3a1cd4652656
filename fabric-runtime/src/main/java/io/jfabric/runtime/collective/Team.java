package io.jfabric.runtime.collective;

import io.jfabric.runtime.Communicator;
import java.util.stream.IntStream;

/** Some ranks of a job in an order of their own, one of which is this process unless there are none. */
final class Team {
    /** Each member's rank in the job. */
    final int[] members;

    /** The number that each member has given the communicator. */
    final int[] contexts;

    final int rank;

    /** A random-looking number, which is the same for all members. */
    final long id;

    // This rank's neighbours in the ring of the members, as ranks of the job.
    final int previous;
    final int following;

    // The number of collective calls so far, and a hash of them.
    long calls;
    long hash;

    private int[] places = {};

    Team(int[] members, int[] contexts, int ownInJob, long id) {
        this.members = members;
        this.contexts = contexts;
        this.id = id;
        hash = id;
        rank = IntStream.range(0, members.length)
                .filter(index -> members[index] == ownInJob)
                .findFirst()
                .orElse(Communicator.UNDEFINED);
        previous = rank < 0 ? ownInJob : members[Math.floorMod(rank - 1, members.length)];
        following = rank < 0 ? ownInJob : members[(rank + 1) % members.length];
    }

    /** Returns a member's rank here, given that in the job. */
    int rankOf(int inJob) {
        if (inJob < members.length && members[inJob] == inJob) {
            return inJob;
        }
        if (places.length == 0) {
            places = new int[IntStream.of(members).max().orElseThrow() + 1];
            IntStream.range(0, members.length).forEach(index -> places[members[index]] = index);
        }
        return places[inJob];
    }

    void checkRank(int other) {
        if (other < 0 || other >= members.length) {
            throw new IllegalArgumentException("a communicator of " + members.length + " has no rank " + other);
        }
    }

    @Override
    public String toString() {
        return contexts[rank] == 0 ? "the world" : "its communicator " + contexts[rank];
    }
}
