package io.jfabric.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Plays the same scripts between two processes on the JDK's TCP and on ours, and compares all that they have seen. */
class DifferentialTest {
    private static final int BATCH = 200;

    /** Plays a batch, in which one process is stopped for a while, and in the end exits or is killed. */
    private static List<List<String>> play(long first, Child survivor, List<String> options) throws Exception {
        List<Script> scripts = new ArrayList<>();
        try (Child mortal = new Child(Player.class, options)) {
            for (long seed = first; seed < first + BATCH; seed++) {
                scripts.add(new Script(seed, survivor, mortal));
                scripts.getLast().bothRun();
            }
            mortal.signal("STOP");
            for (Script script : scripts) {
                script.mortalIsStopped();
            }
            mortal.signal("CONT");
            for (Script script : scripts) {
                script.mortalIsBack();
                script.bothRun();
            }
            assertThat(mortal.rings() > 0)
                    .as("whether streams have moved, with " + options)
                    .isEqualTo(options.contains(Child.AGENT));
            if (first / BATCH % 2 == 0) {
                mortal.process.getOutputStream().close();
                assertThat(mortal.process.waitFor()).isZero();
            }
        }
        for (Script script : scripts) {
            script.mortalIsDead();
        }
        return scripts.stream().map(script -> script.seen).toList();
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void noProgramCanTellOursFromTheJdks() throws Exception {
        List<String> plain = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        List<String> whenBusy =
                Stream.concat(plain.stream(), Stream.of(Child.AGENT)).toList();
        List<String> atOnce = Stream.concat(whenBusy.stream(), Stream.of("-Djfabric.streams.eager=on"))
                .toList();
        try (Child jdk = new Child(Player.class, plain);
                Child lazy = new Child(Player.class, whenBusy);
                Child eager = new Child(Player.class, atOnce)) {
            long from = Long.getLong("jfabric.test.seed", 0);
            for (long first = from;
                    first < from + Integer.getInteger("jfabric.test.scripts", 2 * BATCH);
                    first += BATCH) {
                List<List<String>> expected = play(first, jdk, plain);
                List<List<String>> ofLazy = play(first, lazy, whenBusy);
                List<List<String>> ofEager = play(first, eager, atOnce);
                // The JDK's own outcome can vary: a write to a closed peer may, rarely, meet no reset. Only the JDK
                // plays again.
                List<List<String>> second =
                        expected.equals(ofLazy) && expected.equals(ofEager) ? expected : play(first, jdk, plain);
                compare(first, expected, second, ofLazy, "when busy");
                compare(first, expected, second, ofEager, "at once");
            }
        }
    }

    private static void compare(
            long first, List<List<String>> expected, List<List<String>> second, List<List<String>> actual, String how) {
        List<String> differences = new ArrayList<>();
        for (int i = 0; i < BATCH; i++) {
            List<String> ours = actual.get(i);
            int step = Arrays.mismatch(expected.get(i).toArray(), ours.toArray());
            if (step >= 0 && !ours.equals(second.get(i))) {
                differences.add("\nscript " + (first + i) + ", moving " + how + ": "
                        + ours.subList(Math.max(0, step - 12), step) + "\n  the JDK: "
                        + expected.get(i).get(step) + "\n  ours:    " + ours.get(step));
            }
        }
        assertThat(differences).isEmpty();
    }
}
