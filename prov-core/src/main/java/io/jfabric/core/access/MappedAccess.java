package io.jfabric.core.access;

import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.core.Verdict;
import io.jfabric.core.atomic.AtomicVector;
import io.jfabric.spi.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Runs a one-sided operation of any shape in mappings of its regions. */
public final class MappedAccess {
    private final AtomicVector vector = new AtomicVector(false);
    private MemorySegment values = MemorySegment.NULL;

    /** Makes a runner, for one endpoint. */
    public MappedAccess() {}

    /** Runs an operation, given the mapping of each of its ranges, and returns why it failed if it did. */
    public @Nullable Failure run(Operation operation, MappedRegion[] mappings) {
        OneSided access = operation.oneSided();
        for (int i = 0; i < access.rangeCount(); i++) {
            Verdict verdict = mappings[i].isRevoked()
                    ? Verdict.NO_KEY
                    : Verdict.on(
                            mappings[i].terms,
                            operation.flags,
                            access.type,
                            access.operator,
                            access.byteOffset(i),
                            access.byteCount(i));
            if (verdict != Verdict.GRANTED) {
                return verdict.failure();
            }
        }
        try {
            move(operation, access, mappings);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return Failures.ofBuffer(e);
        }
        for (int i = 0; i < access.rangeCount(); i++) {
            if (mappings[i].isRevoked()) {
                return Verdict.FAULT.failure();
            }
        }
        return null;
    }

    private void move(Operation operation, OneSided access, MappedRegion[] mappings) {
        boolean atomic = operation.is(Flags.ATOMIC);
        if (atomic) {
            if (values.byteSize() == 0) {
                values = Arena.ofAuto().allocate(2L * OneSided.MAX_ATOMIC_BYTES, Long.BYTES);
            }
            access.readValues(operation, values, 0);
            vector.start(access.type, access.operator, values, 0, access.compares.byteSize());
        }
        VarHandle.fullFence(); // earlier accesses come first
        for (int i = 0; i < access.rangeCount(); i++) {
            long at = mappings[i].start + access.byteOffset(i);
            if (atomic) {
                vector.applyTo(mappings[i].segment(), at, access.byteCount(i));
            } else if (operation.is(Flags.READ)) {
                operation.buffers.write(mappings[i].segment(), at, access.byteCount(i));
            } else {
                operation.buffers.read(mappings[i].segment(), at, access.byteCount(i));
            }
        }
        VarHandle.fullFence(); // and this one is visible when it completes
        access.results.fill(values, 0, access.results.byteSize());
    }
}
