package io.jfabric.runtime;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A job whose rank 1 ends as it is told, while the others sleep or wait for anyone. */
final class Ending {
    private Ending() {}

    public static void main(String[] arguments) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(1); // whose thread keeps the JVM alive
        pool.execute(() -> {});
        try (Job job = Job.join()) {
            play(job, pool, arguments[0]);
        } catch (ArithmeticException caught) {
            IO.println(caught);
        }
        pool.shutdown();
    }

    private static void play(Job job, ExecutorService pool, String end) throws InterruptedException {
        IO.println("sum " + job.world().allreduce(job.rank() + 1, Reduction.SUM));
        job.world().barrier();
        if (end.equals("ends")) {
            return;
        }
        if (end.equals("catches")) {
            throw new ArithmeticException();
        }
        if (job.rank() == 1) {
            switch (end) {
                case "aborts" -> job.abort(7);
                case "dies" -> Runtime.getRuntime().halt(1);
                case "fails-in-pool" ->
                    pool.execute(() -> {
                        throw new IllegalStateException("on purpose");
                    });
                default -> throw new IllegalStateException("on purpose");
            }
        }
        if (end.equals("dies")) {
            job.world().receive(new int[1], Communicator.ANY_SOURCE, 0);
        } else {
            Thread.sleep(100_000);
        }
    }
}
