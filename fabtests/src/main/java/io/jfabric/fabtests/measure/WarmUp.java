package io.jfabric.fabtests.measure;

import io.jfabric.fabtests.control.ControlChannel;
import java.util.function.LongConsumer;

/** Runs a workload in batches until neither side's compiler has anything more to do for it. */
final class WarmUp {
    private static final long BATCH_NANOS = 5_000_000;
    private static final Patience FIRST_SIZE = new Patience(700_000_000, 200_000_000, 8_000_000_000L);
    private static final Patience LATER_SIZES = new Patience(0, 40_000_000, 4_000_000_000L);

    /** How long to go on, in nanoseconds: at least, after the last compilation, and at most. */
    private record Patience(long least, long calm, long most) {}

    private final CompilerWatch compiler = new CompilerWatch();

    private final ControlChannel channel;
    private Patience patience = FIRST_SIZE;

    WarmUp(ControlChannel channel) {

        this.channel = channel;
    }

    void run(LongConsumer iterations) {
        long start = System.nanoTime();
        compiler.reset();
        for (long batch = 1; batch > 0; ) {
            long before = System.nanoTime();
            iterations.accept(batch);
            long now = System.nanoTime();
            boolean calm = now - start >= patience.least() && compiler.isIdleFor(patience.calm());
            batch = agree(now - before < BATCH_NANOS ? 2 * batch : batch, calm || now - start >= patience.most());
        }
        patience = LATER_SIZES;
    }

    /** Returns the next batch, or 0 once both sides have settled. */
    private long agree(long batch, boolean settled) {
        long theirs = Long.parseLong(channel.exchange(Long.toString(settled ? -batch : batch)));
        return settled && theirs < 0 ? 0 : Math.min(batch, Math.abs(theirs));
    }
}
