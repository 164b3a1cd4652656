package io.jfabric.runtime;

/** A job whose rank 1 ends as it is told, while the others sleep or wait for anyone. */
final class Ending {
    private Ending() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (Job job = Job.join()) {
            IO.println("sum " + job.world().allreduce(job.rank() + 1, Reduction.SUM));
            job.world().barrier();
            if (arguments[0].equals("ends")) {
                return;
            }
            if (job.rank() == 1) {
                switch (arguments[0]) {
                    case "aborts" -> job.abort(7);
                    case "dies" -> Runtime.getRuntime().halt(1);
                    default -> throw new IllegalStateException("on purpose");
                }
            }
            if (arguments[0].equals("dies")) {
                job.world().receive(new int[1], Communicator.ANY_SOURCE, 0);
            } else {
                Thread.sleep(100_000);
            }
        }
    }
}
