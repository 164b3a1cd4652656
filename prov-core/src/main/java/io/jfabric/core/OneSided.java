package io.jfabric.core;

import static java.util.Objects.requireNonNull;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What a read, write or atomic has beyond other operations. It stays with its {@link Operation}, and is reused. */
public final class OneSided {
    /** The {@link Limit#REMOTE_IOV_COUNT} of every provider. */
    public static final int MAX_RANGES = 4;

    /** The {@link Limit#ATOMIC_SIZE} of every provider. */
    public static final int MAX_ATOMIC_BYTES = 4096;

    /** A comparing atomic's compared values. Its operands are the operation's buffers. */
    public final IoCursor compares = new IoCursor();

    /** Where an atomic's former values go. */
    public final IoCursor results = new IoCursor();

    public Datatype type = Datatype.UINT64;
    public AtomicOperator operator = AtomicOperator.READ;

    private final @Nullable RemoteRegion[] regions = new RemoteRegion[MAX_RANGES];
    private final long[] figures = new long[2 * MAX_RANGES];
    private int rangeCount;

    private final long[] scalars = new long[2];
    private final Memory scalarMemory = Memory.wrap(scalars);

    /** Makes one without ranges. */
    public OneSided() {}

    /** Returns libfabric's number for a type, which is also ours on any wire. */
    @SuppressWarnings("EnumOrdinal") // the constants are in libfabric's order
    public static int number(Datatype type) {
        return type.ordinal();
    }

    /** Returns libfabric's number for an operator. */
    @SuppressWarnings("EnumOrdinal")
    public static int number(AtomicOperator operator) {
        return operator.ordinal();
    }

    /** Appends a range of the peer's memory. */
    @SuppressWarnings("ReferenceEquality") // only to spare a store
    public void addRange(RemoteRegion region, long byteOffset, long byteCount) {
        if (regions[rangeCount] != region) { // storing a reference can cost the collector's barrier a full fence
            regions[rangeCount] = region;
        }
        figures[2 * rangeCount] = byteOffset;
        figures[2 * rangeCount++ + 1] = byteCount;
    }

    /** Gives an atomic of one element buffers for the values that came as arguments. */
    public void setScalars(Operation atomic, long operand, long compare) {
        scalars[0] = operand;
        scalars[1] = compare;
        atomic.buffers.add(scalarMemory, 0, type.byteSize());
        compares.add(scalarMemory, Long.BYTES, atomic.is(Flags.COMPARE) ? type.byteSize() : 0);
    }

    /** Returns the number of ranges, at least 1. */
    public int rangeCount() {
        return rangeCount;
    }

    /** Returns one range's region. */
    public RemoteRegion region(int index) {
        return requireNonNull(regions[index]);
    }

    /** Returns where one range starts in its region. */
    public long byteOffset(int index) {
        return figures[2 * index];
    }

    /** Returns the length of one range. */
    public long byteCount(int index) {
        return figures[2 * index + 1];
    }

    /** Returns the number of ranges whose regions have a trait. */
    public int countWith(int trait) {
        int count = 0;
        for (int i = 0; i < rangeCount; i++) {
            count += (region(i).traits() & trait) != 0 ? 1 : 0;
        }
        return count;
    }

    /** Copies an atomic's operands to host memory, and its compared values after them. */
    public void readValues(Operation atomic, MemorySegment target, long offset) {
        if (atomic.buffers.byteSize() > 0) {
            atomic.buffers.seek(0).read(target, offset, atomic.messageSize);
        }
        compares.seek(0).read(target, offset + atomic.messageSize, compares.byteSize());
    }

    /** Empties the lists, and lets go of the buffers. */
    public void clear() {
        rangeCount = 0;
        compares.clear();
        results.clear();
    }
}
