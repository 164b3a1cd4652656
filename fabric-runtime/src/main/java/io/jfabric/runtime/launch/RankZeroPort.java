package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Threads;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where rank 0 listens in a job whose launcher names only hosts, and how the other ranks get a line to it. After the
 * handshake, a caller claims its rank and the job's size. Once all have come, rank 0 answers with an empty text; or else
 * with why the job cannot start.
 *
 * @param hosts those on which rank 0 may be, the likeliest first; or none if the job has one host
 * @param resolver what finds the addresses of a host, which are none while its name is unknown
 * @param ports those that rank 0 tries in turn
 */
@SuppressWarnings("ArrayRecordComponent") // it is never compared
record RankZeroPort(List<String> hosts, Function<String, List<InetAddress>> resolver, List<Integer> ports, byte[] key) {
    private static final int SLICE_MILLIS = 50;

    /** The callers so far. Its monitor guards it. */
    private static final class Roster {
        final Map<Integer, Line> lines = new TreeMap<>();

        @Nullable
        FabricException conflict;

        boolean isClosed;
    }

    /** Returns a line to each other rank, by rank. Callers are greeted side by side, so that a stranger holds up nobody. */
    Map<Integer, Line> gather(int size, Deadline deadline) throws IOException {
        Roster roster = new Roster();
        try (ServerSocket listener = listen(size, deadline)) {
            Threads.daemon("jfabric-meeting", () -> accept(listener, size, roster))
                    .start();
            synchronized (roster) {
                while (roster.conflict == null && !isComplete(roster, size) && !deadline.hasPassed()) {
                    try {
                        roster.wait(SLICE_MILLIS);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt(); // for the deadline to see
                    }
                }
                roster.isClosed = true;
                FabricException failure = roster.conflict != null || roster.lines.size() == size - 1
                        ? roster.conflict
                        : deadline.missed(size, other -> other != 0 && !roster.lines.containsKey(other));
                if (failure != null) {
                    roster.lines.values().forEach(line -> turnAway(line, failure));
                    throw failure;
                }
                roster.lines.values().forEach(line -> line.offer(""));
                return roster.lines;
            }
        }
    }

    /** An elastic job's ranks of an earlier attempt may have called before they were ended. */
    private static boolean isComplete(Roster roster, int size) {
        return roster.lines.size() == size - 1 && !roster.lines.values().removeIf(RankZeroPort::closeIfGone);
    }

    private static boolean closeIfGone(Line line) {
        boolean isGone = line.hasHungUp();
        if (isGone) {
            line.close();
        }
        return isGone;
    }

    private static void turnAway(Line line, FabricException why) {
        line.offer(why.errno() + " " + why.getMessage());
        line.close();
    }

    private void accept(ServerSocket listener, int size, Roster roster) {
        while (!listener.isClosed()) {
            try {
                Socket caller = listener.accept();
                Threads.daemon("jfabric-meeting", () -> admit(caller, size, roster))
                        .start();
            } catch (IOException closedOrOutOfDescriptors) {
                pause();
            }
        }
    }

    private void admit(Socket socket, int size, Roster roster) {
        try {
            Line caller = new Line(socket, key, false);
            try {
                String[] claim = caller.receiveFirst().split(" ", -1);
                enter(caller, Integer.parseInt(claim[0]), Integer.parseInt(claim[1]), size, roster);
            } catch (IOException recording) {
                caller.close();
            }
        } catch (IOException stranger) {
            // who has been hung up on
        }
    }

    private static void enter(Line caller, int rank, int callersSize, int size, Roster roster) {
        synchronized (roster) {
            Line earlier = roster.lines.get(rank);
            if (roster.isClosed) {
                caller.close();
            } else if (callersSize != size || rank == 0 || (earlier != null && !closeIfGone(earlier))) {
                roster.conflict = callersSize != size
                        ? Rendezvous.sizesDiffer(size, rank, callersSize)
                        : Rendezvous.claimedTwice(rank);
                turnAway(caller, roster.conflict);
            } else {
                roster.lines.put(rank, caller);
            }
            roster.notifyAll();
        }
    }

    /** A port that is taken may be that of another rank 0 of this very job, which must then fail as well. */
    private ServerSocket listen(int size, Deadline deadline) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        for (int port : ports) {
            try {
                return new ServerSocket(port, size, hosts.isEmpty() ? loopback : null);
            } catch (BindException taken) {
                try {
                    claim(Line.to(loopback, port, key), 0, size, deadline).close();
                } catch (IOException anotherProgram) {
                    // so the other ranks try the next port too
                }
            }
        }
        throw new FabricException(
                Errno.EADDRINUSE,
                "rank 0 cannot listen on any of the ports " + ports + "; give a free one in FI_JOB_PORT");
    }

    /** Returns the line to rank 0, once all ranks have one. Each pass tries the likeliest host, and one of the others. */
    Line call(int rank, int size, Deadline deadline) {
        String obstacle = "";
        for (int pass = 0; !deadline.hasPassed(); pass++, pause()) {
            List<InetAddress> addresses = hosts.isEmpty()
                    ? List.of(InetAddress.getLoopbackAddress())
                    : IntStream.of(0, pass % hosts.size())
                            .distinct()
                            .mapToObj(hosts::get)
                            .map(resolver)
                            .flatMap(List::stream)
                            .toList();
            obstacle = addresses.isEmpty()
                    ? ". The name " + hosts.getFirst() + " does not resolve"
                    : obstacle.contains("key") ? obstacle : "";
            for (InetAddress address : addresses) {
                for (int port : ports) {
                    try {
                        return claim(Line.to(address, port, key), rank, size, deadline);
                    } catch (ProtocolException e) {
                        obstacle = ". What listens at " + address.getHostAddress() + " port " + port
                                + " has another key: " + JobKey.REMEDY;
                    } catch (SocketTimeoutException | java.net.NoRouteToHostException e) {
                        if (deadline.hasPassed()) {
                            break;
                        }
                    } catch (IOException notYet) {
                        // or it was the rank 0 of an earlier attempt
                    }
                }
            }
        }
        throw new FabricException(
                Errno.ETIMEDOUT, deadline.missed(size, other -> other == 0).getMessage() + obstacle);
    }

    private static Line claim(Line line, int rank, int size, Deadline deadline) throws IOException {
        try {
            line.send(List.of(rank + " " + size));
            String[] verdict = line.receive(Math.max(1, deadline.millisLeft())).split(" ", 2);
            if (verdict.length == 2) {
                throw new FabricException(Errno.valueOf(verdict[0]), verdict[1]);
            }
            return line;
        } catch (SocketTimeoutException e) {
            line.close();
            throw deadline.missed(size, _ -> false);
        } catch (IOException | FabricException e) {
            line.close();
            throw e;
        }
    }

    private static void pause() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SLICE_MILLIS));
    }

    /** Asks the system's resolver. */
    static List<InetAddress> lookUp(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException notYet) {
            return List.of();
        }
    }
}
