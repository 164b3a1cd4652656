package io.jfabric.core.atomic;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.core.OneSided;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The elements of one atomic on their way through its target, range by range. They lie in host memory: the operands,
 * which the former values replace, and then for a comparing atomic as many compared values. Reused.
 */
public final class AtomicVector {
    /** Keeps endpoints on different threads apart, on memory that the processor's atomics cannot reach. */
    private static final Object LOCK = new Object();

    private final boolean locks;
    private MemorySegment copy = MemorySegment.NULL;
    private MemorySegment values = MemorySegment.NULL;
    private Datatype type = Datatype.UINT64;
    private AtomicOperator operator = AtomicOperator.READ;
    private long next;
    private long compareDistance;

    /** Makes a vector, which takes no lock unless other threads use the domain. */
    public AtomicVector(boolean locks) {
        this.locks = locks;
    }

    /** Starts on an atomic whose values are at an offset. Without compared values, their distance is 0. */
    public void start(Datatype type, AtomicOperator operator, MemorySegment values, long offset, long compareDistance) {
        this.type = type;
        this.operator = operator;
        this.values = values;
        this.next = offset;
        this.compareDistance = compareDistance;
    }

    /** Applies the next elements to native memory that reaches to the ends of their words. */
    public void applyTo(MemorySegment words, long offset, long byteCount) {
        for (long at = offset; at < offset + byteCount; at += type.byteSize()) {
            long operand = Elements.get(values, next, type);
            finish(Elements.update(
                    words, at, type, operator, operand, Elements.get(values, next + compareDistance, type)));
        }
    }

    /** Applies the next elements to memory of any kind, with the processor's atomics as far as its words allow. */
    public void applyTo(Memory memory, @Nullable MemorySegment words, long offset, long byteCount) {
        if (words == null) {
            applyExclusively(memory, offset, byteCount);
            return;
        }
        for (long at = offset; at < offset + byteCount; at += type.byteSize()) {
            if (Elements.isReachable(words, at)) {
                applyTo(words, at, type.byteSize());
            } else {
                applyExclusively(memory, at, type.byteSize());
            }
        }
    }

    private void applyExclusively(Memory memory, long offset, long byteCount) {
        if (locks) {
            synchronized (LOCK) {
                applyToCopy(memory, offset, byteCount);
            }
        } else {
            applyToCopy(memory, offset, byteCount);
        }
    }

    private void applyToCopy(Memory memory, long offset, long byteCount) {
        if (copy.byteSize() == 0) {
            copy = Arena.ofAuto().allocate(OneSided.MAX_ATOMIC_BYTES, Long.BYTES);
        }
        IoCursor.read(memory, offset, copy, 0, byteCount);
        applyTo(copy, 0, byteCount);
        if (operator != AtomicOperator.READ) {
            IoCursor.write(copy, 0, memory, offset, byteCount);
        }
    }

    private void finish(long former) {
        Elements.set(values, next, type, former);
        next += type.byteSize();
    }
}
