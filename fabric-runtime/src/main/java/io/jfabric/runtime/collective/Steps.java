package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.collective.CallLog.Kind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the algorithm of a collective is written in: sends and receives within a team, waits for those, and local work. This class
 * takes each step at once, for a blocking call. {@link RecordedSteps} keeps them for later.
 */
class Steps extends Activity {
    private static final int CHECKS_PER_REPORT = 64;
    private static final long LARGE = 32 << 10;
    private static final long LARGE_BLOCK = 1 << 10;
    private static final long LEAST_SCRATCH = 64 << 10;

    @Nullable
    Hierarchy hierarchy;

    // The team that the next steps are within.
    int rank;
    int size;

    /** The most that a rank combines at once, which bounds the scratch space. */
    final long segment;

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
    final Butterfly butterfly;
    final Reductions reductions;
    final OrderedReductions orderedReductions;
    /** The value of a call on one number. */
    final long[] number = new long[1];

    final Values asLong = Values.of(number);
    final Values asDouble = Values.of(asLong.memory(), Datatype.DOUBLE);

    private int[] members = {};
    private @Nullable Team team;
    private Kind kind = Kind.BARRIER;
    private Datatype type = Datatype.INT8;
    private Reducer reducer = Reduction.SUM;
    private long tag;
    private int checks;

    // The partners of the operations since the last wait, and the lengths of those that are receives.
    private int[] partners = new int[2];
    private long[] lengths = new long[2];
    private int partnerCount;

    Steps(Messenger messenger, long segment) {
        super(messenger);
        this.segment = segment;
        first = new Scratch(this);
        second = new Scratch(this);
        third = new Scratch(this);
        packedSource = new Scratch(this);
        packedTarget = new Scratch(this);
        butterfly = new Butterfly(this);
        moves = new Moves(this);
        unevenMoves = new UnevenMoves(this);
        reductions = new Reductions(this);
        orderedReductions = new OrderedReductions(this);
    }

    @SuppressWarnings("ReferenceEquality") // to spare the collector's barrier
    final void begin(
            Team newTeam,
            @Nullable Hierarchy newHierarchy,
            Kind newKind,
            long newTag,
            Datatype newType,
            Reducer newReducer) {
        tag = newTag;
        if (team != newTeam || kind != newKind || type != newType || reducer != newReducer) {
            team = newTeam;
            hierarchy = newHierarchy;
            kind = newKind;
            type = newType;
            reducer = newReducer;
        }
        within(newTeam);
    }

    /** Tells whether the call returns only when all steps have been taken. */
    boolean blocks() {
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    final void within(Team part) {
        if (members != part.members) {
            members = part.members;
        }
        rank = part.rank;
        size = members.length;
    }

    /** Tells whether the reducer is the application's, which need not commute. */
    final boolean needsRankOrder() {
        return !(reducer instanceof Reduction);
    }

    /** Rounds a length up to whole records of the reducer. */
    final long wholeRecords(long byteSize) {
        long record = Merger.recordSize(type, reducer);
        return Math.ceilDiv(byteSize, record) * record;
    }

    /** Returns scratch space in place of some that is too small. Partners read a domain's memory with one copy. */
    Memory enlarge(Memory outgrown, long byteSize) {
        Memory larger = messenger.domain.allocate(Math.max(LEAST_SCRATCH, Long.highestOneBit(2 * byteSize - 1)));
        if (outgrown instanceof MemoryRegion region) {
            region.close();
        }
        return larger;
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
    final Span fetch(int from, long length) {
        Span theirs = first.of(length);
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
        combine(ours, 0, theirs, true, result, 0, ours.byteSize());
    }

    final void combine(Span ours, long from, Span theirs, boolean oursFirst, Span result, long to, long length) {
        combine(
                ours.memory(),
                ours.byteOffset() + from,
                theirs.memory(),
                oursFirst,
                result.memory(),
                result.byteOffset() + to,
                length);
    }

    final void divide(Span values, int divisor) {
        divide(values.memory(), values.byteOffset(), values.byteSize(), divisor);
    }

    void sendInJob(int to, Memory memory, long offset, long length) {
        if (messenger.send(this, to, tag, memory, offset, length)) {
            var _ = note(to, 0);
        }
    }

    void receiveInJob(int from, Memory memory, long offset, long length) {
        var _ = messenger.receive(this, from, note(from, length), tag, 0, memory, offset, length);
    }

    private int note(int partner, long length) {
        if (partnerCount == partners.length) {
            partners = Arrays.copyOf(partners, 2 * partnerCount);
            lengths = Arrays.copyOf(lengths, 2 * partnerCount);
        }
        partners[partnerCount] = partner;
        lengths[partnerCount] = length;
        return partnerCount++;
    }

    /** Waits for all that has been posted. */
    void finish() {
        messenger.waits.await(this);
        forgetPartners();
    }

    final void forgetPartners() {
        partnerCount = 0;
        checks = 0;
    }

    void copy(Memory from, long fromOffset, Memory to, long toOffset, long length) {
        boolean isThere = (from.isDevice() && to.isDevice())
                ? (from.devicePointer() + fromOffset == to.devicePointer() + toOffset)
                : (from.equals(to) && fromOffset == toOffset);
        if (!isThere) {
            Hmem.copy(from, fromOffset, to, toOffset, length);
        }
    }

    /** See {@link Combiner#combine}. Only a function of the application's cares which values are of the lower ranks. */
    void combine(Memory ours, long from, Memory theirs, boolean oursFirst, Memory result, long to, long length) {
        if (reducer instanceof Reducer.Custom custom && custom.function() instanceof Elementwise function) {
            messenger.combiner.choose(type, function, oursFirst);
            messenger.combiner.combine(ours, from, theirs, result, to, length);
        } else if (reducer instanceof Reducer.Custom custom) {
            messenger.merger.merge(type, custom, ours, from, theirs, oursFirst, result, to, length);
        } else {
            messenger.combiner.choose(type, (Reduction) reducer);
            messenger.combiner.combine(ours, from, theirs, result, to, length);
        }
    }

    void divide(Memory memory, long offset, long length, int divisor) {
        messenger.combiner.divide(type, memory, offset, length, divisor);
    }

    /** Copies a target that was packed back to the application's values. What lies between their parts is not this call's to write. */
    void unpack(Values values, @Nullable Cuts parts) {
        if (parts == null || !values.isContiguous()) {
            values.unpack(target.memory(), 0);
            return;
        }
        for (int i = 0; i < parts.count; i++) {
            Hmem.copy(
                    target.memory(),
                    parts.starts[i],
                    values.memory(),
                    values.byteOffset() + parts.starts[i],
                    parts.lengths[i]);
        }
    }

    @Override
    void ended(Completion done) {
        if (done.is(CompletionFlag.RECEIVE)) {
            int partner = Messenger.partnerIn(done.context());
            messenger.departures.senders.set(partner);
            checkLength(partner, done.byteCount(), lengths[Messenger.numberIn(done.context())]);
        }
    }

    private void checkLength(int partner, long sent, long expected) {
        if (sent != expected) {
            pending++; // so that it never counts as over
            messenger.disagree(
                    partner,
                    "in " + kind + ", the second has sent " + sent + " bytes where the first has a count for "
                            + expected);
        }
    }

    @Override
    final void failed(FailedCompletion failure, int partner) {
        if (failure.errno() == Errno.ETRUNC) {
            checkLength(partner, failure.byteCount() + failure.discardedBytes(), failure.byteCount());
        } else {
            pending++;
            messenger.giveUpSoon(failure, partner);
        }
    }

    /** Shows the partners this rank's calls, less and less often. One that differs may wait too, or may have gone on. */
    @Override
    final void check() {
        if (++checks > 1 && (Integer.bitCount(checks) == 1 || checks % CHECKS_PER_REPORT == 0)) {
            for (int i = 0; i < partnerCount && messenger.isUsable(); i++) {
                messenger.control.reportTo(partners[i]);
            }
        }
    }

    @Override
    final String describe() {
        return "in " + kind + " of " + team;
    }
}
