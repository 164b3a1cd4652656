package io.jfabric.core;

import io.jfabric.hmem.IoCursor;
import io.jfabric.hmem.StagedCopies;
import java.lang.foreign.MemorySegment;

/**
 * A copy between some buffers and host memory, for {@link Failures#ofCopy}. Each is a constant, since a method reference on the
 * data path that is first linked while the heap is full may fail for good.
 */
public interface Copy<T> {
    Copy<IoCursor> READ = IoCursor::read;
    Copy<IoCursor> WRITE = IoCursor::write;
    Copy<IoCursor> FILL = IoCursor::fill;
    Copy<IoCursor> STAGED_READ = StagedCopies::read;
    Copy<IoCursor> STAGED_WRITE = StagedCopies::write;

    /** Makes the copy. */
    void run(T buffers, MemorySegment bytes, long offset, long count);
}
