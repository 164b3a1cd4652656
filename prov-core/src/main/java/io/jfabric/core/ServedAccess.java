package io.jfabric.core;

import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;

/**
 * A peer's read, write or atomic on this endpoint's regions. A transport {@linkplain #begin begins} it, adds its
 * ranges, moves its bytes and {@linkplain #end ends} it. Once anything has gone wrong, the rest does nothing. Reused.
 */
public interface ServedAccess {
    /**
     * The short path: runs a whole {@link Flags#READ} or {@link Flags#WRITE} of one range, without data. If anything is
     * amiss it returns {@code false}, and the usual steps will say what.
     */
    boolean tryWhole(long kind, long key, long offset, MemorySegment bytes, long at, long count);

    /** Begins an access with the initiator's {@link Flags}. The two numbers matter only for an atomic. */
    void begin(long kind, int typeNumber, int operatorNumber);

    /** Adds a range, whose start is an offset or, if it is {@code absolute}, an address. */
    void add(long key, long start, long count, boolean absolute);

    /** Returns the ranges, for a transport that moves the bytes itself. */
    IoCursor memory();

    /** Returns the verdict so far. */
    Verdict verdict();

    /** Returns the length that the initiator has given its ranges. */
    long byteCount();

    /** Fails the access, unless it has failed already. */
    void fail();

    /** Moves the next bytes of a write in from host memory, or those of a read out to it. */
    void copy(MemorySegment bytes, long offset, long count);

    /**
     * Runs an atomic whose values lie in host memory: the operands, which the former values replace, and then for a
     * comparing atomic as many compared values.
     */
    void apply(MemorySegment values, long offset);

    /** Counts the access and makes its entry, if it has either. One that was refused leaves no trace. */
    void end(PeerState initiator, long data);
}
