package io.jfabric.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has a pair of JVMs for each transport take turns, and takes each lead over epoll within its round. The arguments choose works. */
final class Streams {
    private static final int ROUNDS = 31;
    private static final int TURN_MILLIS = 50;

    private Streams() {}

    static void main(String[] arguments) throws IOException {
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

    private static void compare(Work work, List<Process> started) throws IOException {
        Map<NettyTransport, Process> clients = new EnumMap<>(NettyTransport.class);
        for (NettyTransport transport : work == Work.ECHO || work == Work.STREAM
                ? List.of(NettyTransport.values())
                : List.of(NettyTransport.EPOLL, NettyTransport.NETTY)) {
            String port =
                    start(started, transport.name(), work.name()).inputReader().readLine();
            clients.put(transport, start(started, transport.name(), work.name(), port));
            for (int turn = 0; turn < (work.isGrpc() || work == Work.WAKE ? 100 : 15); turn++) {
                var _ = turn(requireNonNull(clients.get(transport)), 4 * TURN_MILLIS); // to warm up
            }
        }
        Map<NettyTransport, List<Double>> times = new EnumMap<>(NettyTransport.class);
        for (int round = 0; round < ROUNDS; round++) {
            for (var client : clients.entrySet()) {
                times.computeIfAbsent(client.getKey(), _ -> new ArrayList<>())
                        .add(turn(client.getValue(), TURN_MILLIS));
            }
        }
        List<Double> epoll = requireNonNull(times.remove(NettyTransport.EPOLL));
        times.forEach((transport, own) -> {
            List<Double> leads = IntStream.range(0, ROUNDS)
                    .mapToObj(round -> epoll.get(round) / own.get(round))
                    .toList();
            IO.println(String.format(
                    Locale.ROOT,
                    "%-13s %-9s %7.2f %9.2f %6.2f (%.2f to %.2f)",
                    work,
                    transport,
                    rank(own, 2),
                    rank(epoll, 2),
                    rank(leads, 2),
                    rank(leads, 1),
                    rank(leads, 3)));
        });
    }

    private static Process start(List<Process> started, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                Side.class.getName());
        builder.command().addAll(List.of(arguments));
        started.add(builder.redirectError(ProcessBuilder.Redirect.INHERIT).start());
        return started.getLast();
    }

    private static double turn(Process client, int millis) throws IOException {
        client.outputWriter().append(millis + "\n").flush();
        return Double.parseDouble(client.inputReader().readLine());
    }

    private static double rank(List<Double> values, int quartile) {
        return values.stream().sorted().toList().get(quartile * values.size() / 4);
    }
}
