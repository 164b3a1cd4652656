package io.jfabric.benchmarks;

import io.jfabric.Memory;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** A copy between two native buffers through cursors, beside the JDK's own. */
public class CursorBenchmark extends Timed {
    @Param({"64", "4096", "65536", "1048576"})
    public int size;

    private MemorySegment source = MemorySegment.NULL;
    private MemorySegment target = MemorySegment.NULL;
    private final IoCursor from = new IoCursor();
    private final IoCursor to = new IoCursor();

    @Setup
    public void allocate() {
        MemorySegment both = Arena.ofAuto().allocate(2L * size + 2048, 4096).fill((byte) 1);
        source = both.asSlice(0, size);
        target = both.asSlice(size + 2048L, size);
        from.add(Memory.wrap(source), 0, size);
        to.add(Memory.wrap(target), 0, size);
    }

    @Benchmark
    public void segmentCopy() {
        MemorySegment.copy(source, 0, target, 0, size);
    }

    @Benchmark
    public void cursorCopy() {
        from.seek(0).copyTo(to.seek(0), size);
    }
}
