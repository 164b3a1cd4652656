package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Where rank 0 listens in a job whose launcher only names its host, and how the other ranks get a line to it. A rank says the job's
 * word and its rank, and rank 0 answers with another word that only the job knows.
 *
 * @param host rank 0's, or {@code null} for loopback if the job has one host
 * @param ports those that rank 0 tries in turn
 * @param secret what is the same for all ranks of this job, and for no other
 */
record RankZeroPort(@Nullable String host, List<Integer> ports, String secret) {
    private static final int GREETING_MILLIS = 5000;
    private static final int SLICE_MILLIS = 50;

    private String word(String side) {
        return UUID.nameUUIDFromBytes((side + secret).getBytes(UTF_8)).toString();
    }

    /** Returns a line to each other rank, by rank. Callers are greeted side by side, so that a stranger holds up nobody. */
    Map<Integer, Line> gather(int size, Deadline deadline) throws IOException {
        Map<Integer, Line> lines = new ConcurrentHashMap<>();
        try (ServerSocket listener = listen(size)) {
            listener.setSoTimeout(SLICE_MILLIS);
            while (lines.size() < size - 1) {
                if (deadline.hasPassed()) {
                    lines.values().forEach(Line::close);
                    throw deadline.missed(size, other -> other != 0 && !lines.containsKey(other));
                }
                try {
                    Line caller = new Line(listener.accept());
                    Thread.ofVirtual().start(() -> admit(caller, size, lines));
                } catch (SocketTimeoutException nobodyYet) {
                    // so the deadline is looked at
                }
            }
        }
        return new TreeMap<>(lines);
    }

    private void admit(Line caller, int size, Map<Integer, Line> lines) {
        try {
            int rank = caller.receive(GREETING_MILLIS).equals(word("call"))
                    ? Integer.parseInt(caller.receive(GREETING_MILLIS))
                    : 0;
            synchronized (lines) {
                if (rank > 0 && rank < size && !lines.containsKey(rank)) {
                    caller.send(List.of(word("answer")));
                    lines.put(rank, caller);
                    return;
                }
            }
        } catch (IOException | NumberFormatException stranger) {
            // who is hung up on
        }
        caller.close();
    }

    private ServerSocket listen(int backlog) throws IOException {
        for (int port : ports) {
            try {
                return new ServerSocket(port, backlog, host == null ? InetAddress.getLoopbackAddress() : null);
            } catch (BindException taken) {
                // the others try the next one too
            }
        }
        throw new FabricException(
                Errno.EADDRINUSE,
                "rank 0 cannot listen on any of the ports " + ports + "; give a free one in FI_JOB_PORT");
    }

    /** Returns the line to rank 0. */
    Line call(int rank, int size, Deadline deadline) throws IOException {
        InetAddress address = host == null ? InetAddress.getLoopbackAddress() : InetAddress.getAllByName(host)[0];
        for (int tries = 0; !deadline.hasPassed(); tries++) {
            Socket socket = new Socket();
            try {
                socket.connect(new InetSocketAddress(address, ports.get(tries % ports.size())), GREETING_MILLIS);
                Line line = new Line(socket);
                line.send(List.of(word("call"), Integer.toString(rank)));
                if (line.receive(GREETING_MILLIS).equals(word("answer"))) {
                    return line;
                }
            } catch (IOException notYet) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SLICE_MILLIS));
            }
            socket.close();
        }
        throw deadline.missed(size, other -> other == 0);
    }
}
