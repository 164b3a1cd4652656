package io.jfabric.fabtests.soak;

import static java.util.Objects.requireNonNull;

import io.jfabric.Domain;
import io.jfabric.Info;
import io.jfabric.fabtests.control.TestFailure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One process of the soak. Its threads share one endpoint, and the first fault that any finds ends the process. */
public final class Worker {
    /** The number of workers. A worker's id, divided by this, leaves its place. */
    static final int PLACES = 4;

    /** Only a hang takes this long. */
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int THREADS = 2;
    private static final Duration NAP = Duration.ofMillis(2);

    private final WorkerEndpoint local;
    private final Notes notes;
    private final Map<Integer, Neighbour> neighbours = new ConcurrentHashMap<>();
    private final long seed;
    private final Holdings atFirst;

    private Worker(Domain domain, int id, long seed) {
        this.seed = seed;
        local = new WorkerEndpoint(domain, id);
        notes = new Notes(local);
        sleepOnce();
        for (int thread = 0; thread < THREADS; thread++) {
            SplittableRandom random = new SplittableRandom(seed + 1000L * id + thread);
            Thread.ofPlatform().daemon().start(() -> work(random));
        }
        atFirst = Holdings.now();
    }

    /** A queue opens descriptors for its first sleep, and those must be among what this worker has at first. */
    private void sleepOnce() {
        try {
            local.completions.await(local, 1, NAP.multipliedBy(25));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Obeys the supervisor for as long as there is one. */
    public static void run(Info info, int id, long seed, BufferedReader orders, PrintWriter answers)
            throws IOException {
        Worker worker = new Worker(Domain.open(info), id, seed);
        answers.println(worker.local.card());
        for (String order; (order = orders.readLine()) != null; ) {
            worker.obey(order.split(" ", -1)).ifPresent(answers::println);
        }
    }

    private void work(SplittableRandom random) {
        try {
            while (true) {
                boolean posted = notes.keepReceiving();
                for (Iterator<Neighbour> all = neighbours.values().iterator(); all.hasNext(); ) {
                    Neighbour neighbour = all.next();
                    posted |= neighbour.step(random);
                    if (neighbour.tryRetire()) {
                        all.remove();
                        notes.forget(neighbour.id);
                    }
                }
                local.completions.await(local, 1 + random.nextInt(8), posted ? Duration.ZERO : NAP);
            }
        } catch (InterruptedException | RuntimeException | Error fault) {
            System.err.println("fabtests: worker " + local.id + ": " + fault);
            Runtime.getRuntime().halt(1);
        }
    }

    private Optional<String> obey(String[] words) {
        switch (words[0]) {
            case "meet" -> {
                Neighbour neighbour =
                        new Neighbour(local, notes, Arrays.asList(words).subList(1, words.length), seed);
                neighbours.put(neighbour.id, neighbour);
            }
            case "dead" -> neighbour(words[1]).isDead = true;
            default -> {
                String answer = answer(words);
                neighbours.values().forEach(Neighbour::checkFailuresAreExplained);
                local.checkNothingHangs();
                return Optional.of(answer);
            }
        }
        return Optional.empty();
    }

    private String answer(String[] words) {
        switch (words[0]) {
            case "holdings" -> {
                return Holdings.now().toString();
            }
            case "sent" -> {
                return neighbour(words[1]).sent();
            }
            case "alone" -> {
                return finishAlone();
            }
            case "stop" -> {
                neighbours.values().forEach(Neighbour::stop);
                await("the dead to be forgotten", () -> neighbours.size() == PLACES - 1);
            }
            case "expect" ->
                await(
                        "all that worker " + words[1] + " has sent",
                        () -> neighbour(words[1]).received().equals(words[2]));
            case "drain" -> {
                neighbours.values().forEach(Neighbour::cancelReceives);
                notes.stop();
                await("every operation to end, and no message to be left", local::isIdle);
            }
            default -> {}
        }
        return "ok";
    }

    private String finishAlone() {
        await("the dead to be forgotten", neighbours::isEmpty);
        await("a return to " + atFirst, () -> Holdings.now().hasNoMoreHandlesThan(atFirst) && local.isIdle());
        return local.summary();
    }

    private Neighbour neighbour(String id) {
        return requireNonNull(neighbours.get(Integer.valueOf(id)), id);
    }

    private void await(String what, BooleanSupplier condition) {
        for (long start = System.nanoTime(); !condition.getAsBoolean(); LockSupport.parkNanos(10 * NAP.toNanos())) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new TestFailure("worker " + local.id + " has waited in vain for " + what + ", with "
                        + Holdings.now() + " and " + local.endpoint.dump());
            }
        }
    }
}
