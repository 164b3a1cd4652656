package io.jfabric.benchmarks.streams;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * One JVM of a pair. A server prints its port. A client prints the microseconds of its connect. It then runs a turn for each line of its input, which gives that turn's milliseconds,
 * and prints the microseconds of a round trip, write or call. Both end with their input.
 */
final class Side {
    private Side() {}

    static void main(String[] arguments) throws Exception {
        Contestant transport = Contestant.valueOf(arguments[0]);
        Work work = Work.valueOf(arguments[1]);
        Program program = work.isGrpc()
                ? new GrpcProgram(transport, work)
                : transport.rival() == Contestant.SOCKET
                        ? new BlockingProgram(transport, work)
                        : new NettyProgram(transport, work);
        if (arguments.length == 2) {
            IO.println(program.serve());
        } else {
            InetSocketAddress server =
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[2]));
            long start = System.nanoTime();
            program.connect(server);
            IO.println((System.nanoTime() - start) / 1e3);
        }
        double nanosEach = 1e7;
        for (String line; (line = IO.readln()) != null; ) {
            int count = (int) Math.max(1, Long.parseLong(line) * 1e6 / nanosEach);
            long start = System.nanoTime();
            program.run(count);
            nanosEach = (double) (System.nanoTime() - start) / count;
            double busy = work == Work.WAKE ? (double) ((NettyProgram) program).busyNanos() / count : nanosEach;
            IO.println(busy / 1e3 / work.burst());
        }
        Runtime.getRuntime().halt(0);
    }
}
