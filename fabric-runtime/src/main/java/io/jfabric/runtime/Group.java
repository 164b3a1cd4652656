package io.jfabric.runtime;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of a job's processes ({@code MPI_Group}). It is an immutable value, and none of its methods communicates.
 * Get one from {@link Communicator#group}, and pass one to {@link Communicator#create}.
 */
public final class Group {
    private final int[] members;

    /** This process's rank in the world, if it is known. */
    private final int own;

    private final Map<Integer, Integer> ranks = new HashMap<>();

    private Group(IntStream worldRanks, int own) {
        members = worldRanks.toArray();
        this.own = own;
        for (int rank = 0; rank < members.length; rank++) {
            if (ranks.put(members[rank], rank) != null) {
                throw new IllegalArgumentException("a group cannot have a rank twice");
            }
        }
    }

    static Group of(Communicator ranks) {
        return new Group(
                IntStream.range(0, ranks.size()).map(ranks::worldRank),
                ranks.size() == 0 ? Communicator.UNDEFINED : ranks.worldRank(ranks.rank()));
    }

    /** Returns the number of members. */
    public int size() {
        return members.length;
    }

    /** Returns this process's rank in this group, or {@link Communicator#UNDEFINED}. */
    public int rank() {
        return rankOf(own);
    }

    /** Converts a rank of this group to the same process's rank in {@link Job#world()}. */
    public int worldRank(int rank) {
        return members[Objects.checkIndex(rank, members.length)];
    }

    /** Converts a rank of this group to the same process's rank in another, or to {@link Communicator#UNDEFINED} ({@code MPI_Group_translate_ranks}). */
    public int translate(int rank, Group other) {
        return other.rankOf(worldRank(rank));
    }

    private int rankOf(int worldRank) {
        return ranks.getOrDefault(worldRank, Communicator.UNDEFINED);
    }

    /** Returns the group of some of this one's ranks, in the given order ({@code MPI_Group_incl}). */
    public Group include(int... chosen) {
        return new Group(IntStream.of(chosen).map(this::worldRank), own);
    }

    /** Returns this group without some of its ranks ({@code MPI_Group_excl}). */
    public Group exclude(int... chosen) {
        return difference(include(chosen));
    }

    /** Returns this group's members, and then those that only the other has ({@code MPI_Group_union}). */
    public Group union(Group other) {
        return new Group(
                IntStream.concat(IntStream.of(members), IntStream.of(other.members))
                        .distinct(),
                Math.max(own, other.own));
    }

    /** Returns those of this group's members that the other has too ({@code MPI_Group_intersection}). */
    public Group intersection(Group other) {
        return new Group(IntStream.of(members).filter(other.ranks::containsKey), own);
    }

    /** Returns those of this group's members that the other has not ({@code MPI_Group_difference}). */
    public Group difference(Group other) {
        return new Group(IntStream.of(members).filter(member -> !other.ranks.containsKey(member)), own);
    }

    /** Tells whether another group has the same members in the same order. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Group group && Arrays.equals(members, group.members);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(members);
    }

    @Override
    public String toString() {
        return "the group " + Arrays.toString(members);
    }
}
