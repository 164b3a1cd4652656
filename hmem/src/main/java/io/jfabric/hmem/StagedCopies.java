package io.jfabric.hmem;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import java.lang.foreign.MemorySegment;

/**
 * Pipelined copies to and from an {@link IoCursor}, for a provider that moves a long transfer in pieces. Device memory
 * is staged through pinned host memory, so that the device can copy ahead of a reader or behind a writer. Host memory
 * is copied directly, as by the cursor itself.
 *
 * <p>End every transfer with {@link #finish}, {@link #abandon} or {@link IoCursor#clear}. The transfer must own its
 * buffers until that call returns. A failed copy throws the same exceptions as the cursor does.
 */
public final class StagedCopies {
    private StagedCopies() {}

    /**
     * Does what {@link IoCursor#read(MemorySegment, long, long)} does, and expects the bytes after these to be read
     * next.
     */
    public static void read(IoCursor source, MemorySegment target, long targetOffset, long count) {
        if (!tryMove(source, target, targetOffset, count, false)) {
            source.read(target, targetOffset, count);
        }
    }

    /**
     * Does what {@link IoCursor#write(MemorySegment, long, long)} does, except that the bytes are in place only after
     * {@link #finish}.
     */
    public static void write(IoCursor target, MemorySegment source, long sourceOffset, long count) {
        if (!tryMove(target, source, sourceOffset, count, true)) {
            target.write(source, sourceOffset, count);
        }
    }

    /** Waits until the device has finished a cursor's copies. */
    public static void finish(IoCursor cursor) {
        Staging staging = cursor.staging;
        if (staging != null) {
            cursor.staging = null;
            try {
                staging.finish();
            } catch (FabricException e) {
                throw new IllegalStateException(e.getMessage(), e);
            }
        }
    }

    /** Waits for a cursor's copies that are in progress, and drops those that have not started. It never fails. */
    public static void abandon(IoCursor cursor) {
        if (cursor.staging != null) {
            cursor.staging.abandon();
            cursor.staging = null;
        }
    }

    /**
     * A piece that is a buffer's last gains nothing unless others came before it, and one that spans buffers is rare.
     */
    private static boolean tryMove(IoCursor cursor, MemorySegment host, long at, long count, boolean inward) {
        if (count <= 0
                || count > cursor.remaining()
                || !cursor.currentMemory().isDevice()
                || count > cursor.currentRun()) {
            return false;
        }
        Memory memory = cursor.currentMemory();
        long offset = cursor.currentOffset();
        long end = offset + cursor.currentRun();
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        try {
            Staging staging = cursor.staging;
            if (staging == null || !staging.covers(memory, offset, end, inward)) {
                finish(cursor);
                staging = offset + count < end ? Staging.open(memory, offset, end, inward) : null;
                cursor.staging = staging;
            }
            if (staging == null) {
                return false;
            }
            staging.move(offset, host, at, count);
        } catch (RuntimeException e) {
            abandon(cursor);
            throw e instanceof FabricException ? new IllegalStateException(e.getMessage(), e) : e;
        }
        cursor.seek(cursor.position() + count);
        if (!inward && offset + count == end) {
            finish(cursor);
        }
        return true;
    }
}
