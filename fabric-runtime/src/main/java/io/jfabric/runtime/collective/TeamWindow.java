package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.os.Mapping;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.Window;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A window: a region of each rank, which the messenger's endpoint shares. */
final class TeamWindow implements Window {
    private final TeamCommunicator ranks;
    private final Messenger messenger;
    private final Team team;
    private final Values own;
    private final MemoryRegion region;
    private final @Nullable Mapping shared;
    private final Part[] parts;
    private final Accesses accesses;
    private final Locks locks;

    /** The locks that this rank holds, by the rank whose they are. */
    private final int[] held;

    private final List<long[]> spareWords = new ArrayList<>();
    private final WeakCache<Memory> words = new WeakCache<>();
    private boolean isClosed;

    /** Where a rank's elements lie. */
    private record Part(RemoteRegion region, long byteOffset, long count) {}

    private TeamWindow(TeamCommunicator parent, Values own, MemoryRegion region, @Nullable Mapping shared) {
        this.own = own;
        this.region = region;
        this.shared = shared;
        ranks = parent.duplicate();
        messenger = parent.messenger;
        team = ranks.calls.team;
        held = new int[ranks.size()];
        accesses = new Accesses(messenger, team);
        locks = new Locks(messenger, team);
        parts = exchange(messenger.endpoint.share(region, RemoteAccess.values()));
        messenger.enter();
        try {
            messenger.open(accesses);
            messenger.open(locks).listen();
            messenger.progressThread.addClient();
        } finally {
            messenger.exit();
        }
    }

    static Window allocate(TeamCommunicator ranks, long count, Datatype type) {
        MemoryRegion region = ranks.messenger.domain.allocate(bytesOf(count, type));
        return new TeamWindow(ranks, Values.of(region, type), region, null);
    }

    private static long bytesOf(long count, Datatype type) {
        if (count < 0) {
            throw new IllegalArgumentException("the count is negative: " + count);
        }
        return Math.multiplyExact(count, type.byteSize());
    }

    static Window over(TeamCommunicator ranks, Values values) {
        ranks.messenger.buffers.check(values, true);
        if (!values.isContiguous() || Buffers.isConfined(values.memory())) {
            throw new IllegalArgumentException(
                    "a window's values may have no gaps, and may not be confined to a thread");
        }
        return new TeamWindow(ranks, values, ranks.messenger.domain.register(values.memory()), null);
    }

    static Window allocateShared(TeamCommunicator ranks, int[] hosts, long count, Datatype type) {
        if (IntStream.of(ranks.calls.team.members)
                        .map(member -> hosts[member])
                        .distinct()
                        .count()
                > 1) {
            throw new IllegalArgumentException("the ranks of a shared window must be on one host; use splitByHost");
        }
        long[] sizes = new long[ranks.size()];
        ranks.allgather(Values.of(new long[] {bytesOf(count, type)}), Values.of(sizes));
        Mapping mapping = HostMemory.map(ranks, Math.max(1, LongStream.of(sizes).sum()));
        MemoryRegion all = ranks.messenger.domain.register(
                Memory.wrap(mapping.segment().asSlice(0, LongStream.of(sizes).sum())));
        long before = LongStream.of(sizes).limit(ranks.rank()).sum();
        return new TeamWindow(ranks, Values.of(all, type).slice(before / type.byteSize(), count), all, mapping);
    }

    private Part[] exchange(RemoteRegion terms) {
        ranks.allgather(own.slice(0, 0), own.slice(0, 0)); // which holds all ranks to one type
        byte[] bytes = terms.toBytes();
        byte[] mine = ByteBuffer.allocate(2 * Long.BYTES + bytes.length)
                .putLong(own.byteOffset())
                .putLong(own.count())
                .put(bytes)
                .array();
        int[] lengths = new int[ranks.size()];
        ranks.allgather(Values.of(new int[] {mine.length}), Values.of(lengths));
        ByteBuffer all = ByteBuffer.allocate(IntStream.of(lengths).sum());
        ranks.allgatherv(Values.of(mine), Parts.of(Values.of(all.array()), lengths));
        return IntStream.of(lengths)
                .mapToObj(length -> {
                    long byteOffset = all.getLong();
                    long count = all.getLong();
                    byte[] theirs = new byte[length - 2 * Long.BYTES];
                    all.get(theirs);
                    return new Part(RemoteRegion.fromBytes(theirs), byteOffset, count);
                })
                .toArray(Part[]::new);
    }

    @Override
    public Values values() {
        return own;
    }

    @Override
    public Values valuesOf(int rank) {
        team.checkRank(rank);
        if (shared == null) {
            throw new IllegalStateException("only a window from allocateSharedWindow shows the values of other ranks");
        }
        return Values.of(region, own.type())
                .slice(parts[rank].byteOffset / own.type().byteSize(), parts[rank].count);
    }

    @Override
    public long count(int rank) {
        team.checkRank(rank);
        return parts[rank].count;
    }

    private void enter() {
        messenger.enter();
        try {
            messenger.checkUsable();
            if (isClosed) {
                throw new IllegalStateException("the window is closed");
            }
        } catch (RuntimeException e) {
            messenger.exit();
            throw e;
        }
    }

    /** Returns where some elements start in a rank's region, or throws unless its part has them. */
    private long locate(int rank, long index, long count) {
        team.checkRank(rank);
        return parts[rank].byteOffset
                + Objects.checkFromIndexSize(index, count, parts[rank].count)
                        * own.type().byteSize();
    }

    /** Returns values that the endpoint can use after the call has returned: the same, or a copy. */
    private Values usable(Values values, boolean isWritten) {
        messenger.buffers.check(values, isWritten);
        CollectiveChecks.checkCount(values, own.type(), values.count());
        if (messenger.buffers.inPlace(values, false) != null) {
            return values;
        }
        Memory copy = Memory.wrap(
                MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(values.byteSize(), Long.BYTES))])
                        .asSlice(0, values.byteSize()));
        values.pack(copy, 0);
        return Values.of(copy, values.type());
    }

    @Override
    public void put(Values source, int rank, long index) {
        long at = locate(rank, index, source.count());
        Values from = usable(source, false);
        enter();
        try {
            accesses.with(rank)
                    .add(from.memory(), from.byteOffset(), from.byteSize())
                    .addRemote(parts[rank].region, at, from.byteSize());
            accesses.post(Endpoint::tryWrite);
        } finally {
            messenger.exit();
        }
    }

    @Override
    public void get(Values target, int rank, long index) {
        long at = locate(rank, index, target.count());
        Values to = usable(target, true);
        enter();
        try {
            accesses.with(rank)
                    .add(to.memory(), to.byteOffset(), to.byteSize())
                    .addRemote(parts[rank].region, at, to.byteSize());
            accesses.post(Endpoint::tryRead);
            land(to, target, rank);
        } finally {
            messenger.exit();
        }
    }

    private void land(Values used, Values given, int rank) {
        if (!used.equals(given)) {
            accesses.flush(rank);
            given.unpack(used.memory(), 0);
        }
    }

    @Override
    public void accumulate(Values source, AtomicOperator operator, int rank, long index) {
        apply(source, null, operator, rank, index);
    }

    @Override
    public void getAndAccumulate(Values source, Values former, AtomicOperator operator, int rank, long index) {
        CollectiveChecks.checkCount(former, source.type(), source.count());
        apply(source, former, operator, rank, index);
    }

    private void apply(Values source, @Nullable Values former, AtomicOperator operator, int rank, long index) {
        long at = locate(rank, index, source.count());
        long most = longestAtomic(former == null ? AtomicForm.UPDATE : AtomicForm.FETCH, operator);
        Values from = usable(source, false);
        Values results = former == null ? null : usable(former, true);
        enter();
        try {
            for (long done = 0; done < from.byteSize(); done += most) {
                long length = Math.min(most, from.byteSize() - done);
                Transfer atomic = accesses.with(rank)
                        .atomic(own.type(), operator)
                        .add(from.memory(), from.byteOffset() + done, length)
                        .addRemote(parts[rank].region, at + done, length);
                if (results == null) {
                    accesses.post(Endpoint::tryAtomic);
                } else {
                    atomic.addResult(results.memory(), results.byteOffset() + done, length);
                    accesses.post(Endpoint::tryFetchAtomic);
                }
            }
            if (former != null) {
                land(requireNonNull(results), former, rank);
            }
        } finally {
            messenger.exit();
        }
    }

    private long longestAtomic(AtomicForm form, AtomicOperator operator) {
        long count = messenger.domain.maxAtomicCount(form, own.type(), operator);
        if (count == 0) {
            throw new IllegalArgumentException("this call cannot apply " + operator + " to " + own.type() + " values");
        }
        return count * own.type().byteSize();
    }

    @Override
    public long fetchAndApply(long operand, AtomicOperator operator, int rank, long index) {
        checkKind(false);
        return widen(fetch(AtomicForm.FETCH, operator, operand, 0, rank, index));
    }

    @Override
    public double fetchAndApply(double operand, AtomicOperator operator, int rank, long index) {
        checkKind(true);
        boolean isFloat = own.type() == Datatype.FLOAT;
        long former = fetch(
                AtomicForm.FETCH,
                operator,
                isFloat ? Float.floatToRawIntBits((float) operand) : Double.doubleToRawLongBits(operand),
                0,
                rank,
                index);
        return isFloat ? Float.intBitsToFloat((int) former) : Double.longBitsToDouble(former);
    }

    @Override
    public long compareAndSwap(long expected, long value, int rank, long index) {
        checkKind(false);
        return widen(fetch(AtomicForm.COMPARE, AtomicOperator.SWAP_IF_EQUAL, value, expected, rank, index));
    }

    private void checkKind(boolean floats) {
        if (own.type().isFloatingPoint() != floats) {
            throw new IllegalArgumentException("the window has " + own.type() + " values, and not "
                    + (floats ? "floating-point ones" : "integers"));
        }
    }

    private long widen(long bits) {
        return switch (own.type()) {
            case INT8 -> (byte) bits;
            case INT16 -> (short) bits;
            case INT32 -> (int) bits;
            default -> bits;
        };
    }

    /** Runs an atomic on one element, whose values are the low bytes of words, and waits for it. */
    private long fetch(AtomicForm form, AtomicOperator operator, long operand, long compare, int rank, long index) {
        long at = locate(rank, index, 1);
        long size = Math.min(longestAtomic(form, operator), own.type().byteSize());
        enter();
        try {
            long[] values = spareWords.isEmpty() ? new long[3] : spareWords.removeLast();
            Memory memory = words.of(values, Memory::wrap);
            values[0] = operand;
            values[1] = compare;
            values[2] = 0;
            Transfer atomic = accesses.with(rank)
                    .atomic(own.type(), operator)
                    .add(memory, 0, size)
                    .addResult(memory, 2 * Long.BYTES, size)
                    .addRemote(parts[rank].region, at, size);
            if (form == AtomicForm.FETCH) {
                accesses.post(Endpoint::tryFetchAtomic);
            } else {
                atomic.addCompare(memory, Long.BYTES, size);
                accesses.post(Endpoint::tryCompareAtomic);
            }
            accesses.flush(rank);
            spareWords.add(values);
            return values[2];
        } finally {
            messenger.exit();
        }
    }

    @Override
    public void flush(int rank) {
        team.checkRank(rank);
        await(rank);
    }

    @Override
    public void flush() {
        await(Accesses.ALL);
    }

    private void await(int rank) {
        enter();
        try {
            accesses.flush(rank);
        } finally {
            messenger.exit();
        }
    }

    @Override
    public void fence() {
        flush();
        ranks.barrier();
    }

    @Override
    public void lock(int rank) {
        lock(rank, Locks.EXCLUSIVE);
    }

    @Override
    public void lockShared(int rank) {
        lock(rank, Locks.SHARED);
    }

    private void lock(int rank, int mode) {
        team.checkRank(rank);
        enter();
        try {
            locks.acquire(rank, mode);
            held[rank]++;
        } finally {
            messenger.exit();
        }
    }

    @Override
    public void unlock(int rank) {
        team.checkRank(rank);
        enter();
        try {
            if (held[rank] == 0) {
                throw new IllegalStateException("this rank does not hold the lock of rank " + rank);
            }
            held[rank]--;
            accesses.flush(rank);
            accesses.with(rank).tag(locks.tagFor(rank, Locks.RELEASE));
            accesses.post(Endpoint::trySendTagged);
        } finally {
            messenger.exit();
        }
    }

    @Override
    public void lockAll() {
        IntStream.range(0, parts.length).forEach(this::lockShared);
    }

    @Override
    public void unlockAll() {
        IntStream.range(0, parts.length).forEach(this::unlock);
    }

    @Override
    public void close() {
        messenger.enter();
        boolean isUsable = !isClosed && messenger.isUsable();
        messenger.exit();
        try {
            if (isUsable) {
                IntStream.range(0, held.length).forEach(rank -> {
                    while (held[rank] > 0) {
                        unlock(rank);
                    }
                });
                flush();
                ranks.barrier();
                stopServing();
            }
        } finally {
            isClosed = true;
            ranks.close();
            region.close();
            if (shared != null) {
                shared.close();
            }
        }
    }

    private void stopServing() {
        enter();
        try {
            isClosed = true;
            locks.close();
            messenger.close(accesses);
            messenger.progressThread.clients--;
        } finally {
            messenger.exit();
        }
    }
}
