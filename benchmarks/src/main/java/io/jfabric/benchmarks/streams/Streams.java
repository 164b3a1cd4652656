package io.jfabric.benchmarks.streams;

import static io.jfabric.benchmarks.Turns.report;

import io.jfabric.benchmarks.Turns;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Has a pair of JVMs for each transport take turns, and takes each lead over epoll within its round. The arguments choose works. */
final class Streams {
    private static final int ROUNDS = 31;
    private static final int TURN_MILLIS = 50;

    private Streams() {}

    static void main(String[] arguments) throws Exception {
        IO.println("work          transport      µs  epoll µs   lead (quartiles)");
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
        List<NettyTransport> transports = work == Work.ECHO || work == Work.STREAM
                ? List.of(NettyTransport.values())
                : List.of(NettyTransport.EPOLL, NettyTransport.NETTY);
        List<Callable<Double>> clients = new ArrayList<>();
        for (NettyTransport transport : transports) {
            started.add(Turns.launch(Side.class, transport.name(), work.name()));
            Process client = Turns.launch(
                    Side.class,
                    transport.name(),
                    work.name(),
                    started.getLast().inputReader().readLine());
            started.add(client);
            clients.add(() -> Turns.ask(client, TURN_MILLIS));
        }
        Turns turns = Turns.take(work.isGrpc() || work == Work.WAKE ? 400 : 60, ROUNDS, clients);
        for (int i = 1; i < transports.size(); i++) {
            report(
                    "%-13s %-9s %7.2f %9.2f %6.2f (%.2f to %.2f)",
                    work,
                    transports.get(i),
                    turns.median(i),
                    turns.median(0),
                    turns.ratio(0, i, 0.5),
                    turns.ratio(0, i, 0.25),
                    turns.ratio(0, i, 0.75));
        }
    }
}
