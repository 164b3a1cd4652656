package io.jfabric.runtime;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Tells both ends of each edge that some rank has given. */
final class Edges {
    private Edges() {}

    static Graph toGraph(Communicator ranks, int[] from, int[] to) {
        if (from.length != to.length
                || IntStream.concat(IntStream.of(from), IntStream.of(to))
                        .anyMatch(rank -> rank < 0 || rank >= ranks.size())) {
            throw new IllegalArgumentException("each edge needs two ranks of a communicator of " + ranks.size());
        }
        return ranks.graph(tell(ranks, to, from), tell(ranks, from, to));
    }

    /** Sends each edge's far end to its near one, and returns those that have come here. */
    private static int[] tell(Communicator ranks, int[] near, int[] far) {
        int[] outgoing = IntStream.range(0, near.length)
                .boxed()
                .sorted(Comparator.comparingInt(edge -> near[edge]))
                .mapToInt(edge -> far[edge])
                .toArray();
        int[] sent = new int[ranks.size()];
        IntStream.of(near).forEach(rank -> sent[rank]++);
        int[] received = new int[ranks.size()];
        ranks.allToAll(Values.of(sent), Values.of(received));
        int[] incoming = new int[IntStream.of(received).sum()];
        ranks.allToAllv(Parts.of(Values.of(outgoing), sent), Parts.of(Values.of(incoming), received));
        Arrays.sort(incoming);
        return incoming;
    }
}
