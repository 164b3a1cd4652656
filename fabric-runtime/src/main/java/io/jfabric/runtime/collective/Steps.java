package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the algorithm of a collective is written in: sends and receives within a team, waits for those, and local work. This class
 * takes each step at once, for a blocking call. {@link RecordedSteps} keeps them for later.
 */
class Steps extends Activity {
    private static final long LARGE = 32 << 10;
    private static final long LARGE_BLOCK = 1 << 10;

    @Nullable
    Hierarchy hierarchy;

    // The team that the next steps are within.
    int rank;
    int size;

    final Scratch first;
    final Scratch second;
    final Scratch third;
    final Scratch packedSource;
    final Scratch packedTarget;
    final Span source = new Span();
    final Span target = new Span();
    final Span partial = new Span();
    final Cuts sourceCuts = new Cuts();
    final Cuts targetCuts = new Cuts();
    final Moves moves;
    final UnevenMoves unevenMoves;
    final Reductions reductions;
    final OrderedReductions orderedReductions;
    int[] members = {};
    private Datatype type = Datatype.INT8;
    private Reducer reducer = Reduction.SUM;
    private long tag;
    int sequence;
    private long count;
    private int checks;

    /** The contexts of the receives since the last wait. */
    private long[] awaited = new long[2];

    private int awaitedCount;

    /** Makes steps whose scratch space is a domain's memory, or with none the heap. */
    Steps(Messenger messenger, @Nullable Domain domain) {
        super(messenger);
        first = new Scratch(domain);
        second = new Scratch(domain);
        third = new Scratch(domain);
        packedSource = new Scratch(domain);
        packedTarget = new Scratch(domain);
        moves = new Moves(this);
        unevenMoves = new UnevenMoves(this);
        reductions = new Reductions(this);
        orderedReductions = new OrderedReductions(this);
    }

    @SuppressWarnings("ReferenceEquality") // to spare the collector's barrier
    final void begin(long newTag, int newSequence, Datatype newType, Reducer newReducer, long newCount) {
        tag = newTag;
        sequence = newSequence;
        count = newCount;
        if (type != newType || reducer != newReducer) {
            type = newType;
            reducer = newReducer;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    final void within(Team team) {
        if (members != team.members) {
            members = team.members;
        }
        rank = team.rank;
        size = members.length;
    }

    /** Tells whether the reducer is the application's, which need not commute. */
    final boolean needsRankOrder() {
        return !(reducer instanceof Reduction);
    }

    /** Returns the rank that is some steps further round the ring; or back, if they are negative. One lap at most. */
    final int after(int steps) {
        int other = rank + steps;
        return other < 0 ? other + size : other < size ? other : other - size;
    }

    /** Tells whether so many bytes take longer than the extra steps of an algorithm that moves them less often. */
    final boolean isLarge(long byteSize) {
        return byteSize >= LARGE && byteSize / size >= LARGE_BLOCK;
    }

    final void send(int to, Span data) {
        send(to, data, 0, data.byteSize());
    }

    final void send(int to, Cuts parts, int part) {
        send(to, parts.whole, parts.starts[part], parts.lengths[part]);
    }

    final void send(int to, Span data, long at, long length) {
        sendInJob(members[to], data.memory(), data.byteOffset() + at, length);
    }

    final void receive(int from, Span data) {
        receive(from, data, 0, data.byteSize());
    }

    final void receive(int from, Cuts parts, int part) {
        receive(from, parts.whole, parts.starts[part], parts.lengths[part]);
    }

    final void receive(int from, Span data, long at, long length) {
        receiveInJob(members[from], data.memory(), data.byteOffset() + at, length);
    }

    /** Receives a partner's values into scratch space, and waits. */
    final Span fetch(int from, Span like) {
        Span theirs = first.like(like);
        receive(from, theirs);
        finish();
        return theirs;
    }

    final void copy(Span from, Span to) {
        copy(from, 0, to, 0, from.byteSize());
    }

    final void copy(Span from, long fromAt, Span to, long toAt, long length) {
        copy(from.memory(), from.byteOffset() + fromAt, to.memory(), to.byteOffset() + toAt, length);
    }

    final void combine(Span ours, Span theirs, Span result) {
        combine(ours, 0, theirs, result, 0, ours.byteSize());
    }

    final void combine(Span ours, long from, Span theirs, Span result, long to, long length) {
        combine(
                ours.memory(),
                ours.byteOffset() + from,
                theirs.memory(),
                result.memory(),
                result.byteOffset() + to,
                length);
    }

    void sendInJob(int to, Memory memory, long offset, long length) {
        messenger.send(this, to, tag, memory, offset, length);
    }

    void receiveInJob(int from, Memory memory, long offset, long length) {
        if (awaitedCount == awaited.length) {
            awaited = Arrays.copyOf(awaited, 2 * awaitedCount);
        }
        awaited[awaitedCount++] = messenger.receive(this, from, tag, 0, memory, offset, length);
    }

    /** Waits for all that has been posted. */
    void finish() {
        awaitEnd();
        forgetReceives();
    }

    final void forgetReceives() {
        awaitedCount = 0;
        checks = 0;
    }

    void copy(Memory from, long fromOffset, Memory to, long toOffset, long length) {
        if (!from.isDevice() || !to.isDevice() || from.devicePointer() + fromOffset != to.devicePointer() + toOffset) {
            Hmem.copy(from, fromOffset, to, toOffset, length);
        }
    }

    /** See {@link Combiner#combine}. A function of the application's works in place, at the start of host memory. */
    void combine(Memory ours, long from, Memory theirs, Memory result, long to, long length) {
        if (reducer instanceof Reducer.Custom custom) {
            custom.function().merge(type, ours.segment(), theirs.segment(), length / type.byteSize());
        } else {
            messenger.combiner.choose(type, (Reduction) reducer);
            messenger.combiner.combine(ours, from, theirs, result, to, length);
        }
    }

    void unpack(Values values, Memory packed) {
        values.unpack(packed, 0);
    }

    @Override
    void ended(Completion done) {
        if (!Messenger.isFull(done)) {
            throw differs(
                    Messenger.partnerIn(done.context()),
                    "it has sent " + done.byteCount() + " bytes, which is fewer than the count here");
        }
    }

    @Override
    final void failed(FailedCompletion failure, int partner) {
        if (failure.errno() == Errno.ETRUNC) {
            throw differs(
                    partner,
                    "it has sent " + (failure.byteCount() + failure.discardedBytes())
                            + " bytes, where the count here is for " + failure.byteCount());
        }
        long theirs = failure.is(CompletionFlag.RECEIVE) ? tagWaitingFrom(partner) : tag;
        if (theirs != tag) {
            throw differs(partner, Tags.difference(tag, theirs, count));
        }
        throw messenger.giveUp(failure, partner);
    }

    /** A pair's messages arrive in order, so one of the same collective that waits while a receive does too is of another call. */
    @Override
    final void check() {
        checks++;
        for (int i = 0; i < awaitedCount; i++) {
            int partner = Messenger.partnerIn(awaited[i]);
            long theirs = tagWaitingFrom(partner);
            if (theirs != tag && messenger.endpoint.cancel(awaited[i])) {
                throw differs(partner, Tags.difference(tag, theirs, count));
            }
            if (checks == 2) {
                messenger.inquire(
                        partner, tag,
                        sequence); // in case it only waits too, as where each takes the other for the root
            }
        }
    }

    private long tagWaitingFrom(int partner) {
        Envelope waiting = messenger.peek(partner, tag, Tags.CALL);
        return waiting == null ? tag : waiting.tag();
    }

    /** Compares another rank's call with this one, if they are the same collective of one communicator. */
    final void compare(int partner, long theirs, int theirSequence) {
        if (pending > 0 && theirSequence == sequence && theirs != tag && ((theirs ^ tag) & ~Tags.CALL) == 0) {
            throw differs(partner, Tags.difference(tag, theirs, count));
        }
    }

    private FabricException differs(int partner, String how) {
        return messenger.giveUp(Messenger.Cause.DIFFERS, messenger.rank, "with rank " + partner + ", " + how, null);
    }
}
