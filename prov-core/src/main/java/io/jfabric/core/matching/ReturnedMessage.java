package io.jfabric.core.matching;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Operation;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.hmem.IoCursor;
import io.jfabric.hmem.StagedCopies;
import io.jfabric.spi.Failure;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/**
 * A message whose receive has been aborted while its bytes were coming. They go on coming, into memory of its own, and
 * it waits for another receive as a transport's request does.
 */
final class ReturnedMessage extends RendezvousRequest implements AutoCloseable {
    private static final Failure CUT = new Failure(
            Errno.ETRUNC, "the message was cut by an earlier receive that was too short, and was then aborted");

    final Memory memory;

    @SuppressWarnings("MustBeClosedChecker") // close() does
    private final Arena arena = Arena.ofShared();

    private final Fetches fetches;
    private final boolean isWhole;
    private @Nullable PooledOperation receive;
    private boolean hasLanded;

    /** Takes a copy of all that a receive may have got so far, or throws if its buffers or the memory fail. */
    ReturnedMessage(Fetches fetches, PooledOperation aborted) {
        this.fetches = fetches;
        IoCursor buffers = aborted.buffers;
        long size = Math.min(aborted.messageSize, buffers.byteSize());
        isWhole = size == aborted.messageSize;
        long position = buffers.position();
        try {
            memory = Memory.wrap(arena.allocate(size, Long.BYTES));
            StagedCopies.finish(buffers);
            buffers.seek(0).read(memory.segment(), 0, size);
        } catch (RuntimeException | Error e) {
            arena.close();
            throw e;
        } finally {
            buffers.seek(position);
        }
    }

    @Override
    public void accept(Operation matched) {
        receive = (PooledOperation) matched;
        if (hasLanded) {
            land(null);
        }
    }

    /** Takes word that the receive which has accepted this has been aborted too. */
    void release() {
        receive = null;
    }

    /** Takes word that all bytes have come, or never will. */
    void land(@Nullable Failure failure) {
        hasLanded = true;
        PooledOperation taker = receive;
        if (taker != null) {
            var _ = fetches.end(taker, failure == null ? copyTo(taker.buffers) : failure);
        }
        if (taker != null || failure != null) {
            fetches.free(this);
        }
    }

    private @Nullable Failure copyTo(IoCursor buffers) {
        Failure unreached = Failures.ofCopy(Copy.FILL, buffers, memory.segment(), 0, memory.byteSize());
        return unreached != null || isWhole || buffers.byteSize() <= memory.byteSize() ? unreached : CUT;
    }

    @Override
    public void close() {
        arena.close();
    }
}
