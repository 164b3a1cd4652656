package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.FabricException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs of real processes, since a rank looks at all threads of its own before it believes in a deadlock. */
@Tag("slow")
class DeadlockTest {
    private static final int SIZE = 3;
    /** Twice as long as a deadlock takes to be found. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(8);

    private static final Map<String, String> OUTCOMES = Map.of(
            "tag",
                    "deadlock: rank 0 waits to receive from rank 1 with tag 6 in the world, while a message from rank [12] with tag 5 in the world has no receive; rank 1 waits in BARRIER of the world",
            "sends",
                    "deadlock: rank 0 waits to send to rank 1 with tag 0 in the world, while a message from rank 2 with tag 0 in the world has no receive; rank 1 waits to send to rank 2",
            "communicators",
                    "deadlock: rank 0 waits in BARRIER of its communicator 1; rank 1 waits in BARRIER of the world",
            "left",
                    "deadlock: rank 0 waits to receive from any rank with tag 0 in the world; rank 1 waits to receive from rank 0 with tag 0 in the world; 1 of its ranks has left",
            "slow rank", "ended well",
            "slow thread", "ended well",
            "slow virtual thread", "ended well");

    static final class Rank {
        public static void main(String[] arguments) {
            try (Job job = Job.join()) {
                play(job.world(), arguments[0]);
                IO.println("ended well");
            } catch (FabricException e) {
                IO.println(e.getMessage());
            }
        }

        private static void play(Communicator world, String variant) {
            int rank = world.rank();
            long[] one = new long[1];
            switch (variant) {
                case "tag" -> {
                    if (rank == 0) {
                        world.receive(one, 1, 6);
                    }
                    world.send(one, 0, 5);
                    world.barrier();
                }
                case "sends" -> world.send(new long[1 << 20], (rank + 1) % SIZE, 0);
                case "communicators" ->
                    List.of(world.duplicate(), world, world).get(rank).barrier();
                case "left" -> {
                    if (rank < 2) {
                        world.receive(one, rank == 0 ? Communicator.ANY_SOURCE : 0, 0);
                    }
                }
                default -> {
                    Runnable late = () -> {
                        LockSupport.parkNanos(LONG_WAIT.toNanos());
                        IntStream.range(0, SIZE).forEach(other -> world.send(one, other, 0));
                    };
                    if (rank == 1 && variant.equals("slow rank")) {
                        late.run();
                    } else if (rank == 1) {
                        (variant.equals("slow thread") ? Thread.ofPlatform() : Thread.ofVirtual()).start(late);
                    }
                    world.receive(one, 1, 0);
                    world.barrier();
                }
            }
        }
    }

    @Test
    void ranksThatWaitForEachOtherAreToldWhoWaitsForWhatAndNoOthersAre(@TempDir Path directory) throws Exception {
        Map<String, List<Process>> jobs = new TreeMap<>();
        try {
            for (String variant : OUTCOMES.keySet()) {
                for (int rank = 0; rank < SIZE; rank++) {
                    Map<String, String> job = Map.of(
                            "FI_JOB_DIR",
                            directory.resolve(variant).toString(),
                            "FI_JOB_RANK",
                            "" + rank,
                            "FI_JOB_SIZE",
                            "" + SIZE);
                    jobs.computeIfAbsent(variant, _ -> new ArrayList<>())
                            .add(Launch.java(Rank.class, job, variant).start());
                }
            }
            for (String variant : jobs.keySet()) {
                for (Process rank : jobs.get(variant).subList(0, 2)) {
                    assertThat(rank.waitFor(Duration.ofMinutes(2))).as(variant).isTrue();
                    assertThat(rank.inputReader().readAllLines())
                            .singleElement()
                            .asString()
                            .containsPattern(OUTCOMES.get(variant));
                }
            }
        } finally {
            jobs.values().forEach(ranks -> ranks.forEach(Process::destroyForcibly));
        }
    }
}
