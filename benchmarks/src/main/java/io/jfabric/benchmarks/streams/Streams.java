package io.jfabric.benchmarks.streams;

import static io.jfabric.benchmarks.Turns.report;

import io.jfabric.benchmarks.Turns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Has a pair of JVMs for each transport take turns, and takes each lead over its rival within its round. The arguments choose works. */
final class Streams {
    private static final int WARM_UP = 120;

    /** For the works with few operations a second, whose code the JIT compiler reaches late. */
    private static final int LONG_WARM_UP = 400;

    private static final int ROUNDS = 31;
    private static final int TURN_MILLIS = 50;
    private static final int FRESH_JVMS = 7;

    private Streams() {}

    static void main(String[] arguments) throws Exception {
        IO.println("work          contestant           µs  rival µs   lead (quartiles)");
        for (Work work : arguments.length == 0
                ? List.of(Work.values())
                : Stream.of(arguments)
                        .map(name -> Work.valueOf(name.toUpperCase(Locale.ROOT)))
                        .toList()) {
            List<Process> started = new ArrayList<>();
            try {
                compare(work, started);
            } finally {
                started.forEach(Process::destroyForcibly);
            }
        }
    }

    private static void compare(Work work, List<Process> started) throws Exception {
        List<Contestant> all = Stream.concat(work.ours.stream().map(Contestant::rival), work.ours.stream())
                .distinct()
                .toList();
        List<Callable<Double>> clients = new ArrayList<>();
        for (Contestant one : all) {
            started.add(one.launch(one.name(), work.name()));
            String port = started.getLast().inputReader().readLine();
            Callable<Double> connect = () -> {
                started.add(one.launch(one.name(), work.name(), port));
                return Double.parseDouble(started.getLast().inputReader().readLine());
            };
            if (work == Work.FIRST_CONNECT) {
                clients.add(connect);
            } else {
                connect.call();
                Process client = started.getLast();
                clients.add(() -> Turns.ask(client, TURN_MILLIS));
            }
        }
        Turns turns = work == Work.FIRST_CONNECT
                ? Turns.take(1, FRESH_JVMS, clients)
                : Turns.take(work.isGrpc() || work == Work.WAKE ? LONG_WARM_UP : WARM_UP, ROUNDS, clients);
        for (Contestant one : work.ours) {
            int i = all.indexOf(one);
            int rival = all.indexOf(one.rival());
            report(
                    "%-13s %-13s %9.2f %9.2f %6.2f (%.2f to %.2f)",
                    work,
                    one,
                    turns.median(i),
                    turns.median(rival),
                    turns.ratio(rival, i, 0.5),
                    turns.ratio(rival, i, 0.25),
                    turns.ratio(rival, i, 0.75));
        }
    }
}
