package io.jfabric.fabtests.soak;

import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** What a process holds, after a collection. */
record Holdings(long heapKib, long residentKib, long mappings, long descriptors, long threads) {
    // Peers come and go, and the JIT compiler has its own memory, so the figures wander. A leak outgrows these in a
    // long run.
    private static final long HEAP_SLACK_KIB = 6 << 10;
    private static final long RESIDENT_SLACK_KIB = 96 << 10;
    private static final long SLACK = 48;

    static Holdings now() {
        System.gc();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return new Holdings(
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
                    Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1])
                            * Linux.pageSize()
                            / 1024,
                    Files.readAllLines(Path.of("/proc/self/maps")).stream()
                            .filter(line -> line.contains("memfd:"))
                            .count(),
                    descriptors.filter(Holdings::isOurs).count(),
                    Thread.activeCount());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves out files, which the JVM opens as it likes. */
    private static boolean isOurs(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().matches("(socket|anon_inode|/memfd):.*");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    static Holdings parse(String text) {
        long[] figures = Arrays.stream(text.split("\\D+", -1))
                .filter(word -> !word.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
        return new Holdings(figures[0], figures[1], figures[2], figures[3], figures[4]);
    }

    void checkFlatSince(Holdings before) {
        if (heapKib > before.heapKib + HEAP_SLACK_KIB
                || residentKib > before.residentKib + RESIDENT_SLACK_KIB
                || mappings > before.mappings + SLACK
                || descriptors > before.descriptors + SLACK
                || threads > before.threads) {
            throw new TestFailure("a survivor has grown from " + before + " to " + this);
        }
    }

    boolean hasNoMoreHandlesThan(Holdings other) {
        return mappings <= other.mappings && descriptors <= other.descriptors && threads <= other.threads;
    }

    @Override
    public String toString() {
        return heapKib + " KiB of heap, " + residentKib + " KiB resident, " + mappings + " mappings, " + descriptors
                + " descriptors, " + threads + " threads";
    }
}
