package io.jfabric.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Times each {@link Program} with the agent and without it, in turns. {@code benchmarks/run agent} runs this. */
final class Gains {
    private static final int WARM_UPS = 300;
    private static final int ROUNDS = 31;
    private static final int TURN_MILLIS = 100;

    private Gains() {}

    public static void main(String[] arguments) throws IOException {
        IO.println("program        agent µs  plain µs   lead (quartiles)");
        for (Program program : arguments.length == 0
                ? List.of(Program.values())
                : Stream.of(arguments).map(Program::valueOf).toList()) {
            try (Deployment plain = new Deployment(
                            program,
                            Files.createTempDirectory(Path.of("target"), "plain")
                                    .toAbsolutePath());
                    Deployment ours = new Deployment(
                            program,
                            Files.createTempDirectory(Path.of("target"), "ours").toAbsolutePath(),
                            Child.AGENT + "=nio")) {
                List<double[]> rounds = new ArrayList<>();
                while (rounds.size() < WARM_UPS + ROUNDS) {
                    rounds.add(new double[] {
                        ours.run(TURN_MILLIS).micros(), plain.run(TURN_MILLIS).micros()
                    });
                }
                double[] leads = sorted(rounds, round -> round[1] / round[0]);
                System.out.printf(
                        Locale.ROOT,
                        "%-13s %9.1f %9.1f %6.2f (%.2f to %.2f)%n",
                        program,
                        sorted(rounds, round -> round[0])[ROUNDS / 2],
                        sorted(rounds, round -> round[1])[ROUNDS / 2],
                        leads[ROUNDS / 2],
                        leads[ROUNDS / 4],
                        leads[3 * ROUNDS / 4]);
            }
        }
    }

    private static double[] sorted(List<double[]> rounds, ToDoubleFunction<double[]> figure) {
        return rounds.stream().skip(WARM_UPS).mapToDouble(figure).sorted().toArray();
    }
}
