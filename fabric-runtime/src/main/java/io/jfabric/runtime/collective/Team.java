package io.jfabric.runtime.collective;

import java.util.stream.IntStream;

/** Some ranks of a job in an order of their own, one of which is this process. */
final class Team {
    /** Each member's rank in the job. */
    final int[] members;

    final int rank;

    Team(int[] members, int ownInJob) {
        this.members = members;
        rank = IntStream.range(0, members.length)
                .filter(index -> members[index] == ownInJob)
                .findFirst()
                .orElse(-1);
    }
}
