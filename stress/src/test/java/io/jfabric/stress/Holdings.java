package io.jfabric.stress;

import io.jfabric.os.Linux;
import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** What this process holds. */
final class Holdings {
    private Holdings() {}

    static long residentBytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]) * Linux.pageSize();
    }

    /** Returns the native memory that only the collector frees. */
    static long collectedBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    /** Returns the numbers of shared mappings, of descriptors that are no files, and of threads. */
    static List<Long> handles() throws IOException {
        return List.of(
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("memfd:"))
                        .count(),
                Arrays.stream(new File("/proc/self/fd").listFiles())
                        .filter(link -> !link.isFile() || link.length() == 0)
                        .count(),
                (long) Thread.activeCount());
    }
}
