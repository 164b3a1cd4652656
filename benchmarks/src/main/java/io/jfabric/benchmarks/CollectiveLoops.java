package io.jfabric.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The loops of {@code collectives/mpi_loops.c}, with the defaults of {@code Job.join()}. Usage: CollectiveLoops heap|native|domain MOST_BYTES PREFIX. Without arguments,
 * the program does one allreduce and ends.
 */
public final class CollectiveLoops {
    private static final int WINDOW = 64, STRIDE = 8;
    private static final Reducer CUSTOM = Reducer.ofDoubles(Double::sum);

    private final Communicator world;
    private final int rank, size, other, most;
    private final Values source, target;
    private final PendingRequest[] requests = new PendingRequest[WINDOW];

    private CollectiveLoops(Job job, String kind, int mostBytes) {
        most = mostBytes / Double.BYTES;
        world = job.world();
        rank = world.rank();
        size = world.size();
        other = rank ^ 1;
        source = allocate(job, kind);
        target = allocate(job, kind);
        for (int i = 0; i < most * size; i++) {
            source.memory().segment().setAtIndex(JAVA_DOUBLE, i, rank + 1);
            target.memory().segment().setAtIndex(JAVA_DOUBLE, i, 0);
        }
    }

    private Values allocate(Job job, String kind) {
        return switch (kind) {
            case "heap" -> Values.of(new double[most * size]);
            case "native" -> Values.of(Memory.wrap(Arena.global().allocate(8L * most * size, 4096)), Datatype.DOUBLE);
            case "domain" -> Values.of(job.domain().allocate(8L * most * size), Datatype.DOUBLE);
            default -> throw new IllegalArgumentException(kind);
        };
    }

    public static void main(String[] arguments) throws IOException {
        try (Job job = Job.join()) {
            if (arguments.length == 0) {
                job.world().allreduce(1L, Reduction.SUM);
                if (job.rank() == 0) {
                    IO.println(System.currentTimeMillis());
                }
                return;
            }
            CollectiveLoops loops = new CollectiveLoops(job, arguments[0], Integer.parseInt(arguments[1]));
            try (var orders = Files.lines(Path.of(arguments[2] + job.rank()))) {
                orders.map(line -> line.split(" ", -1))
                        .forEach(order ->
                                loops.obey(order[0], Integer.parseInt(order[1]) / 8, Integer.parseInt(order[2])));
            }
        }
    }

    private void obey(String work, int n, int calls) {
        run(work, n, 1 + calls / 10);
        double micros = run(work, n, calls);
        check(work, n);
        micros = world.allreduce(micros, Reduction.MAX);
        if (rank == 0) {
            IO.println(micros);
        }
    }

    /** Returns the microseconds of one call; for latency, of one way; for bandwidth, of one message. */
    private double run(String work, int n, int calls) {
        Values from = source.slice(0, n), to = target.slice(0, n), nothing = source.slice(0, 0);
        Values fromAll = source.slice(0, (long) n * size), toAll = target.slice(0, (long) n * size);
        Values fromColumn = work.equals("strided") ? source.strided(0, n, 1, STRIDE) : from;
        Values toColumn = work.equals("strided") ? target.strided(0, n, 1, STRIDE) : to;
        world.barrier();
        long start = System.nanoTime();
        switch (work) {
            case "latency" -> latency(from, to, calls);
            case "used" -> used(from, to, n, calls);
            case "bandwidth" -> bandwidth(from, to, nothing, calls);
            case "allreduce" -> allreduce(from, to, Reduction.SUM, calls);
            case "broadcast" -> broadcast(from, to, calls);
            case "alltoall" -> allToAll(fromAll, toAll, calls);
            case "allgather" -> allgather(from, toAll, calls);
            case "iallreduce" -> startAllreduce(from, to, calls);
            case "custom-op" -> allreduce(from, to, CUSTOM, calls);
            case "strided" -> strided(fromColumn, toColumn, calls);
            default -> throw new IllegalArgumentException(work);
        }
        double micros = (System.nanoTime() - start) / 1e3 / calls;
        return micros / (work.equals("latency") || work.equals("used") ? 2 : work.equals("bandwidth") ? WINDOW : 1);
    }

    private void latency(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            if (rank % 2 == 0) {
                world.send(from, other, 0);
            }
            world.receive(to, other, 0);
            if (rank % 2 == 1) {
                world.send(from, other, 0);
            }
        }
    }

    private void used(Values from, Values to, int n, int calls) {
        for (int i = 0; i < calls; i++) {
            if (rank % 2 == 1) {
                world.receive(to, other, 0);
            }
            touch(source.memory().segment(), target.memory().segment(), n);
            world.send(from, other, 0);
            if (rank % 2 == 0) {
                world.receive(to, other, 0);
            }
        }
    }

    /** Reads all lines of what came, and writes all lines of what will go. */
    private void touch(MemorySegment out, MemorySegment in, int n) {
        for (int line = 0; line < n; line += 8) {
            out.setAtIndex(JAVA_DOUBLE, line, in.getAtIndex(JAVA_DOUBLE, line) < 0 ? -1 : rank + 1);
        }
    }

    private void bandwidth(Values from, Values to, Values nothing, int calls) {
        for (int i = 0; i < calls; i++) {
            for (int w = 0; w < WINDOW; w++) {
                requests[w] = rank % 2 == 0 ? world.startSend(from, other, 1) : world.startReceive(to, other, 1);
            }
            PendingRequest.awaitAll(requests);
            if (rank % 2 == 0) {
                world.receive(nothing, other, 2);
            } else {
                world.send(nothing, other, 2);
            }
        }
    }

    private void allreduce(Values from, Values to, Reducer reducer, int calls) {
        for (int i = 0; i < calls; i++) {
            world.allreduce(from, to, reducer);
        }
    }

    private void broadcast(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            world.broadcast(i % size == rank ? from : to, i % size);
        }
    }

    private void allToAll(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            world.allToAll(from, to);
        }
    }

    private void allgather(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            world.allgather(from, to);
        }
    }

    private void startAllreduce(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            world.startAllreduce(from, to, Reduction.SUM).await();
        }
    }

    private void strided(Values from, Values to, int calls) {
        for (int i = 0; i < calls; i++) {
            PendingRequest.awaitAll(world.startReceive(to, other, 3), world.startSend(from, other, 3));
        }
    }

    /** Every element of a rank's source is its rank plus one. */
    private void check(String work, int n) {
        boolean ok = n == 0
                || switch (work) {
                    case "allreduce", "iallreduce", "custom-op" -> got(n - 1) == size * (size + 1) / 2.0;
                    case "alltoall", "allgather" -> got(size * n - 1) == size;
                    case "latency", "used" -> got(n - 1) == other + 1;
                    case "strided" -> got((n - 1) * STRIDE) == other + 1;
                    default -> true;
                };
        if (!ok) {
            throw new IllegalStateException(work + " gave a wrong result");
        }
    }

    private double got(int index) {
        return target.memory().segment().getAtIndex(JAVA_DOUBLE, index);
    }
}
