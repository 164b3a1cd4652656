package io.jfabric.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.jfabric.Datatype;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Threading;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * The loops of {@code collectives/mpi_loops.c}. Its argument comes after a threading level, and {@code native} or
 * {@code heap}.
 */
public final class CollectiveLoops {
    private static final int MOST = 131_072;

    private final Job job;
    private final Values source;
    private final Values target;

    private CollectiveLoops(Job job, boolean onHeap) {
        this.job = job;
        source = allocate(onHeap);
        target = allocate(onHeap);
        for (int i = 0; i < MOST; i++) {
            source.memory().segment().setAtIndex(JAVA_DOUBLE, i, i + job.rank());
        }
    }

    private static Values allocate(boolean onHeap) {
        return onHeap
                ? Values.of(new double[MOST])
                : Values.of(Memory.wrap(Arena.global().allocate((long) MOST * Double.BYTES, 4096)), Datatype.DOUBLE);
    }

    /** Runs one rank. */
    public static void main(String[] arguments) throws IOException {
        try (Job job = Job.builder()
                        .hints(Hints.rdm().threading(Threading.valueOf(arguments[0])))
                        .join();
                Stream<String> orders = Files.lines(Path.of(arguments[2] + job.rank()))) {
            CollectiveLoops loops = new CollectiveLoops(job, arguments[1].equals("heap"));
            orders.map(line -> line.split(" ", -1))
                    .forEach(order -> loops.measure(Integer.parseInt(order[0]), Integer.parseInt(order[1])));
        }
    }

    private void measure(int count, int calls) {
        target.memory()
                .segment()
                .asSlice(0, (long) Math.abs(count) * Double.BYTES)
                .fill((byte) 0);
        var _ = loop(count, calls / 10);
        double micros = loop(count, calls);
        for (long i = 0, size = job.size(); i < count; i++) {
            if (target.memory().segment().getAtIndex(JAVA_DOUBLE, i) != (double) (i * size + size * (size - 1) / 2)) {
                throw new IllegalStateException("sum " + i + " is wrong");
            }
        }
        if (job.rank() == 0) {
            IO.println(micros);
        }
    }

    private double loop(int count, int calls) {
        Communicator all = job.world();
        Values from = source.slice(0, Math.abs(count));
        Values to = target.slice(0, Math.abs(count));
        all.barrier();
        long start = System.nanoTime();
        for (int i = 0; i < calls; i++) {
            if (count == 0) {
                all.barrier();
            } else if (count < 0 && i % 2 == all.rank()) {
                all.send(from, 1 - all.rank(), 0);
            } else if (count < 0) {
                all.receive(to, 1 - all.rank(), 0);
            } else {
                all.allreduce(from, to, Reduction.SUM);
            }
        }
        return (System.nanoTime() - start) / 1000.0 / calls;
    }
}
