package io.jfabric.provider.access;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Region;
import io.jfabric.provider.Verdict;
import io.jfabric.provider.atomic.Arithmetic;
import io.jfabric.provider.atomic.AtomicVector;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.provider.region.Share;
import io.jfabric.provider.region.ShareTable;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;

/**
 * A peer's read, write or atomic on this endpoint's regions. A transport {@linkplain #begin begins} it, adds its
 * ranges, moves its bytes and {@linkplain #end ends} it. Once anything has gone wrong, the rest does nothing. Reused.
 */
public final class ServedAccess {
    /** The ranges, for a transport that moves the bytes itself. */
    public final IoCursor memory = new IoCursor();

    private final ShareTable shares;
    private final OperationPool operations;
    private final AtomicVector vector;
    private long flags;
    private Datatype type = Datatype.UINT64;
    private AtomicOperator operator = AtomicOperator.READ;
    private long byteCount;
    private Verdict verdict = Verdict.GRANTED;

    /** Makes an access that has not begun. */
    public ServedAccess(ShareTable shares, OperationPool operations, AtomicVector vector) {
        this.shares = shares;
        this.operations = operations;
        this.vector = vector;
    }

    /** Runs a whole write of one range without data, if it is allowed. If not, the usual steps will say why. */
    public boolean tryWrite(long key, long offset, MemorySegment bytes, long from, long count, PeerState initiator) {
        Share share = shares.find(key);
        if (share == null
                || !share.region().isAlive()
                || Verdict.on(share.terms(), Flags.WRITE, type, operator, offset, count) != Verdict.GRANTED) {
            return false;
        }
        try {
            VarHandle.storeStoreFence(); // a thread that watches the memory sees writes in their order
            IoCursor.write(bytes, from, share.region(), offset, count);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return false;
        }
        operations.endServed(Flags.WRITE, count, 0, initiator, true);
        return true;
    }

    /** Begins an access with the initiator's {@link Flags}. The two numbers matter only for an atomic. */
    public void begin(long kind, int typeNumber, int operatorNumber) {
        flags = kind;
        byteCount = 0;
        memory.clear();
        judge(Verdict.GRANTED);
        if ((kind & Flags.ATOMIC) != 0) {
            type = Objects.requireNonNullElse(Arithmetic.type(typeNumber), type);
            operator = Objects.requireNonNullElse(Arithmetic.operator(operatorNumber), operator);
            if (Arithmetic.number(type) != typeNumber
                    || Arithmetic.number(operator) != operatorNumber
                    || !Arithmetic.isValid(Flags.form(kind), type, operator)) {
                judge(Verdict.DENIED);
            }
        }
    }

    /** Adds a range, whose start is an offset or, if it is {@code absolute}, an address. */
    public void add(long key, long start, long count, boolean absolute) {
        byteCount += count;
        if (verdict != Verdict.GRANTED) {
            return;
        }
        Share share = shares.find(key);
        if (share == null || !share.region().isAlive()) {
            judge(Verdict.NO_KEY);
            return;
        }
        long offset = absolute ? start - share.terms().baseAddress() : start;
        judge(Verdict.on(share.terms(), flags, type, operator, offset, count));
        if (verdict == Verdict.GRANTED) {
            memory.add(share.region(), offset, count);
        }
    }

    private void judge(Verdict next) {
        if (verdict != next) { // storing a reference can cost the collector's barrier a full fence
            verdict = next;
        }
    }

    /** Returns the verdict so far. */
    public Verdict verdict() {
        return verdict;
    }

    /** Returns the length that the initiator has given its ranges. */
    public long byteCount() {
        return byteCount;
    }

    /** Fails the access, unless it has failed already. */
    public void fail() {
        if (verdict == Verdict.GRANTED) {
            verdict = Verdict.FAULT;
        }
    }

    /** Moves the next bytes of a write in from host memory, or those of a read out to it. */
    public void copy(MemorySegment bytes, long offset, long count) {
        try {
            if (verdict != Verdict.GRANTED) {
                return;
            }
            if ((flags & Flags.READ) != 0) {
                memory.read(bytes, offset, count);
            } else {
                VarHandle.storeStoreFence(); // a thread that watches the memory sees writes in their order
                memory.write(bytes, offset, count);
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fail();
        }
    }

    /** Runs an atomic, whose values lie in host memory as {@link AtomicVector} says. */
    public void apply(MemorySegment values, long offset) {
        if (byteCount > AtomicVector.MAX_BYTES) {
            fail();
        }
        vector.start(type, operator, values, offset, (flags & Flags.COMPARE) != 0 ? byteCount : 0);
        try {
            for (int i = 0; i < memory.bufferCount() && verdict == Verdict.GRANTED; i++) {
                Region region = (Region) memory.memory(i);
                vector.applyTo(region, region.words(), memory.byteOffset(i), memory.byteCount(i));
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            fail();
        }
    }

    /** Counts the access and makes its entry, if it has either. One that was refused leaves no trace. */
    public void end(PeerState initiator, long data) {
        if (verdict == Verdict.GRANTED || verdict == Verdict.FAULT) {
            operations.endServed(flags, byteCount, data, initiator, verdict == Verdict.GRANTED);
        }
        memory.clear();
    }
}
