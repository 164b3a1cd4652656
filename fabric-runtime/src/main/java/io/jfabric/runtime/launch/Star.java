package io.jfabric.runtime.launch;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job whose ranks each keep a TCP connection to rank 0, for launchers that offer no way to meet. Rank 0 gathers the words of a
 * round and sends all of them back. After the last round, it passes on an abort, and ends the job if a rank hangs up without a goodbye.
 */
final class Star extends Rendezvous {
    private static final String GOODBYE = "goodbye";

    private final RankZeroPort port;
    private volatile Map<Integer, Line> lines = Map.of();
    private volatile boolean closed;

    Star(int rank, int size, RankZeroPort port) {
        super(rank, size);
        this.port = port;
    }

    @Override
    List<String> exchange(int round, String word, Deadline deadline) {
        try {
            if (round == 0) {
                lines = rank == 0 ? port.gather(size, deadline) : Map.of(0, port.call(rank, size, deadline));
            }
            return rank == 0 ? collect(word, deadline) : contribute(word, deadline);
        } catch (SocketTimeoutException e) {
            throw deadline.missed(size, _ -> false);
        } catch (IOException e) {
            throw new FabricException(
                    Errno.ECONNRESET, "the ranks cannot meet through rank 0, whose log may say why: " + e, e);
        }
    }

    @Override
    Optional<InetAddress> localAddress() {
        return lines.values().stream()
                .filter(Line::leavesHost)
                .map(Line::localAddress)
                .findFirst();
    }

    @Override
    public void endMeeting() {
        lines.forEach((other, line) ->
                Threads.daemon("jfabric-abort", () -> watch(other, line)).start());
    }

    private List<String> collect(String own, Deadline deadline) throws IOException {
        List<String> words = new ArrayList<>(List.of(own));
        for (Line line : lines.values()) {
            words.add(line.receive(Math.max(1, deadline.millisLeft())));
        }
        for (Line line : lines.values()) {
            line.send(words);
        }
        return words;
    }

    private List<String> contribute(String own, Deadline deadline) throws IOException {
        Line line = requireNonNull(lines.get(0));
        line.send(List.of(own));
        List<String> words = new ArrayList<>();
        while (words.size() < size) {
            words.add(line.receive(Math.max(1, deadline.millisLeft())));
        }
        return words;
    }

    private void watch(int other, Line line) {
        int code = 1;
        try {
            String text = line.receive(0);
            if (text.equals(GOODBYE)) {
                return;
            }
            code = Integer.parseInt(text);
        } catch (IOException | NumberFormatException e) {
            if (closed) {
                return;
            }
            System.err.println(
                    "jfabric: rank " + other + " has ended without closing the job, so rank " + rank + " ends too");
        }
        abort(code);
        Runtime.getRuntime().halt(code);
    }

    @Override
    public void abort(int code) {
        lines.values().forEach(line -> line.offer(Integer.toString(code)));
    }

    @Override
    public void close() {
        closed = true;
        lines.values().forEach(line -> {
            line.offer(GOODBYE);
            line.close();
        });
    }
}
