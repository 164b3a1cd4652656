package io.jfabric.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The figures of some contestants that have taken turns, which are compared only within a round. */
public record Turns(List<List<Double>> byContestant) {
    /** Gives each contestant a turn in every round, and keeps the figures of the rounds after the warm-up. */
    public static Turns take(int warmUps, int rounds, List<? extends Callable<Double>> contestants) throws Exception {
        List<List<Double>> figures =
                contestants.stream().<List<Double>>map(_ -> new ArrayList<>()).toList();
        for (int round = -warmUps; round < rounds; round++) {
            for (int i = 0; i < contestants.size(); i++) {
                figures.get(i).add(contestants.get(i).call());
            }
        }
        return new Turns(
                figures.stream().map(all -> all.subList(warmUps, all.size())).toList());
    }

    /** Returns the median of a contestant's figures. */
    public double median(int contestant) {
        return quantile(byContestant.get(contestant), 0.5);
    }

    /** Returns a quantile of the ratios of one contestant's figures to another's. */
    public double ratio(int contestant, int other, double rank) {
        List<Double> ours = byContestant.get(contestant);
        return quantile(
                IntStream.range(0, ours.size())
                        .mapToObj(round ->
                                ours.get(round) / byContestant.get(other).get(round))
                        .toList(),
                rank);
    }

    /** Returns the value that a part of the others is below. */
    public static double quantile(List<Double> values, double rank) {
        return values.stream().sorted().toList().get((int) (rank * values.size()));
    }

    /** Starts a JVM with this one's class path. It must end when its input does. */
    public static Process launch(Class<?> main, String... arguments) throws IOException {
        return command(main, arguments).start();
    }

    /** Returns the command for such a JVM. */
    public static ProcessBuilder command(Class<?> main, String... arguments) {
        ProcessBuilder java = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
        java.command().addAll(List.of(arguments));
        return java.redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Gives such a JVM a line, and returns the figure that it answers with. */
    public static double ask(Process jvm, Object line) throws IOException {
        jvm.outputWriter().append(line + "\n").flush();
        return Double.parseDouble(jvm.inputReader().readLine());
    }

    /** Prints a line. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    public static void report(String format, Object... values) {
        IO.println(String.format(Locale.ROOT, format, values));
    }
}
