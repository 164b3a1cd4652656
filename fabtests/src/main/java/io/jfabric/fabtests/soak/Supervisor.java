package io.jfabric.fabtests.soak;

import io.jfabric.fabtests.control.TestFailure;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Runs the workers: some that live throughout, and some that are killed again and again. Any may be paused. */
public final class Supervisor {
    private static final int SURVIVORS = 2;
    private static final int LONGEST_CALM_MILLIS = 800;
    private static final int LONGEST_PAUSE_MILLIS = 1000;

    /** A heap that is all resident from the start does not look like a leak. */
    private static final List<String> SURVIVOR_OPTIONS =
            List.of("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:-UsePerfData");

    private static final List<String> VICTIM_OPTIONS =
            List.of("-Xmx96m", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    private final List<String> command;
    private final SplittableRandom random;
    private final PrintWriter out;
    private final List<WorkerProcess> workers = new ArrayList<>();
    private int kills;
    private int pauses;

    /** Prepares a run, in which a worker is started by adding its id to a command. */
    public Supervisor(List<String> command, long seed, PrintWriter out) {
        this.command = command;
        this.random = new SplittableRandom(seed);
        this.out = out;
    }

    /** Runs for a time, and throws a {@link TestFailure} for the first thing that is wrong. */
    public void run(Duration length) throws IOException, InterruptedException {
        try {
            for (int place = 0; place < Worker.PLACES; place++) {
                start(place);
            }
            disturb(length.dividedBy(4));
            List<Holdings> warm =
                    survivors().stream().map(WorkerProcess::holdings).toList();
            disturb(length.minus(length.dividedBy(4)));
            List<Holdings> last =
                    survivors().stream().map(WorkerProcess::holdings).toList();
            settle();
            for (int place = 0; place < SURVIVORS; place++) {
                last.get(place).checkFlatSince(warm.get(place));
                out.println("survivor " + place + ": " + warm.get(place) + " after a quarter; " + last.get(place)
                        + " at the end");
            }
            while (workers.size() > 1) {
                kill(workers.getLast());
            }
            out.println(workers.getFirst().ask("alone") + " by survivor 0, through " + kills + " kills and " + pauses
                    + " pauses: nothing lost, duplicated, corrupted or leaked");
        } finally {
            workers.forEach(WorkerProcess::kill);
        }
    }

    private List<WorkerProcess> survivors() {
        return workers.subList(0, SURVIVORS);
    }

    private void start(int id) throws IOException {
        WorkerProcess newcomer = new WorkerProcess(command, id, id < SURVIVORS ? SURVIVOR_OPTIONS : VICTIM_OPTIONS);
        List<WorkerProcess> others = List.copyOf(workers);
        workers.add(newcomer);
        newcomer.awaitCard();
        for (WorkerProcess other : others) {
            other.tell("meet " + newcomer.card());
            newcomer.tell("meet " + other.card());
        }
    }

    /** The others hear of it first, so that every failure is explained by the time they are next asked. */
    private void kill(WorkerProcess victim) {

        workers.remove(victim);
        workers.forEach(other -> other.tell("dead " + victim.id));
        victim.kill();
        victim.checkWasKilled();
    }

    private void disturb(Duration length) throws IOException, InterruptedException {
        for (long end = System.nanoTime() + length.toNanos(); end - System.nanoTime() > 0; ) {
            Thread.sleep(random.nextInt(LONGEST_CALM_MILLIS));
            WorkerProcess victim = workers.get(random.nextInt(SURVIVORS, Worker.PLACES));
            WorkerProcess paused = random.nextInt(3) == 0 ? workers.get(random.nextInt(Worker.PLACES)) : null;
            if (paused != null) {
                pauses++;
                paused.signal("STOP");
                Thread.sleep(random.nextInt(LONGEST_PAUSE_MILLIS));
            }
            kill(victim);
            kills++;
            if (paused != null && paused != victim) {
                paused.signal("CONT");
            }
            start(victim.id + Worker.PLACES);
            workers.forEach(worker -> worker.ask("check"));
        }
    }

    /** Stops the traffic, and has each worker wait for exactly what the others say that they have sent it. */
    private void settle() {
        workers.forEach(worker -> worker.ask("stop"));
        for (WorkerProcess sender : workers) {
            for (WorkerProcess receiver : workers) {
                if (sender != receiver) {
                    receiver.ask("expect " + sender.id + " " + sender.ask("sent " + receiver.id));
                }
            }
        }
        workers.forEach(worker -> worker.ask("drain"));
    }
}
