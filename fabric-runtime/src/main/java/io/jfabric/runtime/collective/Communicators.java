package io.jfabric.runtime.collective;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** What the communicators of one rank share, and where their numbers come from. */
public final class Communicators {
    /** Each communicator counts its calls from elsewhere, so a late inquiry about the last user of its context means nothing to it. */
    private static final long SEQUENCE_STRIDE = 0x9e37_79b1L;

    final Messenger messenger;

    /** The steps and the transmission of every blocking call, of which there is one at a time. */
    final Steps steps;

    final Transmission transmission;
    final WeakCache views = new WeakCache();

    /** A number for each rank of the job, which is equal for those that shared memory joins. */
    final int[] hosts;

    /** A bit for each context that this rank is not using. The first is that of the world. */
    final long[] freeContexts = new long[Tags.CONTEXTS / Long.SIZE];

    private final Team all;
    private long generation;

    /** Starts with no communicator. */
    public Communicators(Messenger messenger, int[] hosts) {
        this.messenger = messenger;
        this.hosts = hosts;
        all = new Team(IntStream.range(0, hosts.length).toArray(), messenger.rank);
        steps = new Steps(messenger, messenger.domain);
        transmission = new Transmission(messenger, false);
        messenger.open(steps);
        messenger.open(transmission);
        Arrays.fill(freeContexts, -1);
        freeContexts[0] = -1 << 1;
    }

    /** Returns the communicator of all ranks. */
    public Communicator world() {
        return of(all, 0, 0);
    }

    /** Makes a communicator of some of another's ranks, all of which call this. */
    Communicator of(Team team, Communicator parent) {
        generation = parent.allreduce(generation + 1, Reduction.MAX);
        return of(team, takeContext(parent), (int) (generation * SEQUENCE_STRIDE));
    }

    private Communicator of(Team team, int context, int firstSequence) {
        return new TeamCommunicator(this, team, context, firstSequence);
    }

    /** Takes a context that no rank of a communicator is using. All of them call this. */
    private int takeContext(Communicator parent) {
        long[] common = freeContexts.clone();
        parent.allreduce(Values.of(common), Reduction.BITWISE_AND);
        int context = BitSet.valueOf(common).nextSetBit(0);
        if (context < 0) {
            throw new FabricException(
                    Errno.ENOMEM,
                    "the ranks have " + (Tags.CONTEXTS - 1) + " communicators; close those that are no longer needed");
        }
        freeContexts[context / Long.SIZE] &= ~(1L << context);
        return context;
    }

    void giveBack(int context) {
        freeContexts[context / Long.SIZE] |= 1L << context;
    }
}
