package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Transfer;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The reads, writes and atomics that one rank has made on a window, and the waits for their ends. */
final class Accesses extends Activity {
    /** What {@link #flush} takes for all ranks. */
    static final int ALL = -1;

    private static final int POSTS_PER_POLL = 256;

    private final Team team;
    private final int[] pendingWith;
    private final Transfer transfer = new Transfer();

    /** The waits of the threads that flush. */
    private final List<Flush> spareFlushes = new ArrayList<>();

    private int posts;
    private @Nullable FabricException failure;

    private final class Flush extends Activity {
        int rank;

        Flush() {
            super(Accesses.this.messenger);
        }

        @Override
        boolean isOver() {
            return (rank == ALL ? Accesses.this.pending : pendingWith[rank]) == 0;
        }

        @Override
        boolean dependsOnOthers() {
            return true;
        }
    }

    Accesses(Messenger messenger, Team team) {
        super(messenger);
        this.team = team;
        pendingWith = new int[team.members.length];
    }

    /** Starts to describe an operation with a rank, which ends only when it has had its effect there. */
    Transfer with(int rank) {
        return transfer.clear()
                .peer(messenger.peers[team.members[rank]])
                .level(CompletionLevel.DELIVERY)
                .context(Messenger.context(this, team.members[rank], rank));
    }

    /** Posts that operation. */
    void post(BiPredicate<Endpoint, Transfer> post) {
        int rank = Messenger.numberIn(transfer.context());
        messenger.partners.set(team.members[rank]);
        messenger.post(this, post, transfer);
        pendingWith[rank]++;
        if (++posts % POSTS_PER_POLL == 0) {
            var _ = messenger.waits.poll();
        }
    }

    @Override
    void ended(Completion done) {
        pendingWith[Messenger.numberIn(done.context())]--;
    }

    @Override
    void failed(FailedCompletion failed, int partner) {
        ended(failed);
        if (failure == null) {
            failure = Messenger.meansGone(failed)
                    ? TeamMessages.hasGone(partner, " (" + failed.message() + ")")
                    : failed.toException();
        }
    }

    /** Waits for the operations with a rank, and throws if any of the window's has ever failed. */
    void flush(int rank) {
        Flush flush = spareFlushes.isEmpty() ? new Flush() : spareFlushes.removeLast();
        flush.rank = rank;
        messenger.waits.await(flush);
        spareFlushes.add(flush);
        VarHandle.fullFence(); // for the loads and stores that the application makes itself
        if (failure != null) {
            throw new FabricException(
                    failure.errno(), "an access to the window has failed: " + failure.getMessage(), failure);
        }
    }
}
