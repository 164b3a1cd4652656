package io.jfabric.fabtests.measure;

import io.jfabric.Capability;
import io.jfabric.DeviceId;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one side has been asked to do. A {@code null} leaves the figure to the test.
 *
 * @param dialect whose program the other side is
 * @param kind the test
 * @param sizes the message sizes, in order
 * @param iterations the timed iterations at each size
 * @param warmUp the iterations before those
 * @param window the messages between acknowledgements
 * @param verify whether every byte is checked
 * @param injectSize the longest message to inject
 * @param memory where the buffers are
 * @param device the device that has the buffers instead, if any
 * @param operation what an RMA test does
 * @param deliveryComplete whether operations complete only once the peer has processed them
 * @param threads the endpoints on each side
 */
public record Plan(
        Dialect dialect,
        TestKind kind,
        List<Long> sizes,
        @Nullable Long iterations,
        @Nullable Long warmUp,
        int window,
        boolean verify,
        @Nullable Long injectSize,
        MemoryKind memory,
        @Nullable DeviceId device,
        RmaOperation operation,
        boolean deliveryComplete,
        int threads) {
    /** The most memory that a checked stream takes for its window. */
    private static final long CHECKED_WINDOW_BYTES = 64 << 20;

    /** Refuses what the test cannot do. */
    public Plan {
        if (kind == TestKind.ATOMIC_LAT && !sizes.equals(List.of(8L))) {
            throw new IllegalArgumentException("atomic_lat has one size, which is 8");
        }
        if (kind == TestKind.RMA_PINGPONG && operation == RmaOperation.READ) {
            throw new IllegalArgumentException("a read is a round trip by itself; use rma_bw -o read -W 1");
        }
        if (kind == TestKind.RMA_PINGPONG && operation == RmaOperation.WRITE) {
            sizes = sizes.stream().filter(size -> size > 0).toList();
        }
        if (sizes.isEmpty()) {
            throw new IllegalArgumentException("the target cannot see a write of no bytes; use -o writedata");
        }
    }

    /** Returns the plan of a ping-pong that injects nothing, with no warm-up. */
    public static Plan ofPingPong(Dialect dialect, boolean tagged, List<Long> sizes, long iterations, boolean verify) {
        TestKind kind = tagged ? TestKind.RDM_TAGGED_PINGPONG : TestKind.RDM_PINGPONG;
        return new Plan(
                dialect,
                kind,
                sizes,
                iterations,
                0L,
                1,
                verify,
                -1L,
                MemoryKind.SHARED,
                null,
                RmaOperation.WRITE,
                false,
                1);
    }

    /** Returns this plan for libfabric's fabtests, which check a write only once it has been delivered. */
    public Plan forFabtests() {
        boolean delivers = deliveryComplete || (verify && kind.isOneSided());
        return new Plan(
                Dialect.FABTESTS,
                kind,
                sizes,
                iterations,
                warmUp,
                window,
                verify,
                injectSize,
                memory,
                device,
                operation,
                delivers,
                threads);
    }

    /** Adds what the test needs of a provider. */
    public Hints refine(Hints hints) {
        Hints basic = (device == null ? hints : hints.need(Capability.HMEM))
                .need(Capability.MSG, Capability.TAGGED, Capability.DIRECTED_RECV)
                .order(Ordering.SEND_AFTER_SEND)
                .atLeast(injectLimit(), injectSize == null ? 0 : injectSize)
                .atLeast(Limit.MESSAGE_SIZE, Collections.max(sizes));
        return kind.isOneSided()
                ? basic.need(kind == TestKind.ATOMIC_LAT ? Capability.ATOMIC : Capability.RMA, Capability.FENCE)
                : basic;
    }

    private Limit injectLimit() {
        return kind.isOneSided()
                ? Limit.RMA_INJECT_SIZE
                : kind.isTagged() ? Limit.TAGGED_INJECT_SIZE : Limit.INJECT_SIZE;
    }

    /** Returns the longest transfer to inject, or -1: an inject does not tell when it has been delivered. */
    long injectSize(Info info) {
        return deliveryComplete ? -1 : Objects.requireNonNullElse(injectSize, info.limit(injectLimit()));
    }

    /** Returns the options on which the two sides must agree. */
    String terms() {
        String sizeList = sizes.size() > 8 ? sizes.size() + " sizes #" + sizes.hashCode() : sizes.toString();
        return kind.command() + " -S " + sizeList + " -I " + Objects.toString(iterations, "default") + " -w "
                + Objects.toString(warmUp, "default") + " -W " + window
                + (kind.isOneSided() ? " -o " + operation : " -n " + threads) + (verify ? " -v" : "");
    }

    long iterationsAt(long size) {
        if (iterations != null) {
            return iterations;
        }
        if (dialect == Dialect.FABTESTS) {
            return (size >= 1 << 20 ? 100 : size >= 64 << 10 ? 1000 : 10_000) * (kind.isStream() ? 2L : 1L);
        }
        long bytes = verify ? 64 << 20 : 512 << 20;
        return Math.clamp(Long.highestOneBit(bytes / Math.max(size, 1)), 2, verify ? 10_000 : 100_000);
    }

    /** Returns the transfers between two acknowledgements. */
    int windowAt(long size) {
        return verify && dialect == Dialect.JFABRIC
                ? Math.clamp(CHECKED_WINDOW_BYTES / Math.max(size, 1), 1, window)
                : window;
    }

    /** Returns the room that some sizes take. To be checked, each transfer of a window needs its own. */
    long bytesFor(List<Long> lengths) {
        return lengths.stream()
                .mapToLong(size -> verify && kind.isStream() ? size * windowAt(size) : size)
                .reduce(1, Math::max);
    }
}
