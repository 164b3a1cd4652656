package io.jfabric.bufpool;

import io.jfabric.os.Linux;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Allocates the chunks of one pool from its backing, and frees them together. */
final class ChunkSource implements AutoCloseable {
    private static final Path MEMORY_INFO = Path.of("/proc/meminfo");

    private final Backing backing;
    private final PoolGeometry geometry;
    private final @Nullable ChunkHook hook;
    private final List<Chunk> chunks = new ArrayList<>();

    /** One arena for all ordinary chunks, since closing a shared arena interrupts every thread. */
    private final Arena arena = Arena.ofShared();

    record Chunk(
            MemorySegment memory,
            long registration,
            @Nullable Mapping mapping) {}

    ChunkSource(Backing backing, PoolGeometry geometry, @Nullable ChunkHook hook) {
        this.backing = backing;
        this.geometry = geometry;
        this.hook = hook;
    }

    /** Returns the unit in which a backing allocates. */
    static int granularity(Backing backing) {
        return switch (backing) {
            case ORDINARY -> 1;
            case PAGES, FORK_SAFE_PAGES -> Linux.pageSize();
            case HUGE_PAGES -> hugePageSize().orElse(Linux.pageSize());
        };
    }

    /** Returns the size of the system's huge pages, if it has any. */
    private static OptionalInt hugePageSize() {
        try {
            String info = Files.readString(MEMORY_INFO);
            var total = Pattern.compile("HugePages_Total:\\s+[1-9]").matcher(info);
            var size = Pattern.compile("Hugepagesize:\\s+(\\d+) kB").matcher(info);
            long bytes = total.find() && size.find() ? 1024 * Long.parseLong(size.group(1)) : 0;
            return bytes > 0 && bytes <= PoolGeometry.LIMIT ? OptionalInt.of((int) bytes) : OptionalInt.empty();
        } catch (IOException e) {
            return OptionalInt.empty();
        }
    }

    Chunk allocate() {
        long size = geometry.allocationSize();
        int alignment = geometry.allocationAlignment();
        Mapping mapping = backing == Backing.ORDINARY ? null : map(size, alignment);
        try {
            MemorySegment memory = mapping == null
                    ? arena.allocate(size, alignment)
                    : mapping.segment().asSlice(-mapping.segment().address() & (alignment - 1), size);
            Chunk chunk = new Chunk(memory, hook == null ? 0 : hook.register(memory), mapping);
            chunks.add(chunk);
            return chunk;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (mapping != null) {
                mapping.close();
            }
            throw e;
        }
    }

    private Mapping map(long size, int alignment) {
        Mapping mapping = backing == Backing.HUGE_PAGES ? tryHuge(size, alignment) : null;
        try {
            if (mapping == null) {
                mapping = Mapping.anonymous(size + alignment - Linux.pageSize()); // room to align within
            }
            if (backing == Backing.FORK_SAFE_PAGES) {
                mapping.excludeFromFork();
            }
            return mapping;
        } catch (OsException e) {
            if (mapping != null) {
                mapping.close();
            }
            throw new OutOfMemoryError("cannot map a chunk of " + size + " bytes: " + e.getMessage());
        }
    }

    private static @Nullable Mapping tryHuge(long size, int alignment) {
        OptionalInt hugePage = hugePageSize();
        if (hugePage.isEmpty() || alignment < hugePage.getAsInt()) {
            return null;
        }
        try {
            return Mapping.huge(size + alignment - hugePage.getAsInt());
        } catch (OsException noneFreeOrAllowed) {
            return null;
        }
    }

    @Override
    public void close() {
        try {
            if (hook != null) {
                chunks.forEach(chunk -> hook.unregister(chunk.memory(), chunk.registration()));
            }
        } finally {
            for (Chunk chunk : chunks) {
                if (chunk.mapping() != null) {
                    chunk.mapping().close();
                }
            }
            arena.close();
        }
    }
}
