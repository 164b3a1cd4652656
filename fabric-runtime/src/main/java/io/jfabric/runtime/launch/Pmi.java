package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.InheritedSocket;
import io.jfabric.os.OsException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Version 1.1 of the PMI wire protocol, which MPICH's {@code mpiexec} and Slurm's {@code pmi2} plug-in both serve.
 *
 * <p>What a rank puts is hidden until all are in the barrier, so it cannot show who is missing. Names are published at
 * once: a rank that has had to wait publishes one, and one that gives up looks for the others'.
 */
final class Pmi extends Rendezvous {
    private static final int SLICE_MILLIS = 100;
    private static final int ABORT_MILLIS = 2000;
    private static final int PATIENT_SLICES = 5;
    private static final Duration REPLY_TIME = Duration.ofSeconds(60);

    private final InheritedSocket socket;
    private final String space;
    private final StringBuilder unread = new StringBuilder();
    private boolean inBarrier;

    Pmi(int descriptor, int rank, int size) {
        super(rank, size);
        try {
            socket = new InheritedSocket(descriptor);
        } catch (OsException e) {
            throw new FabricException(
                    Errno.EINVAL,
                    "PMI_FD is not an open socket; the launcher must start the JVM itself, or through scripts only",
                    e);
        }
        ask("init pmi_version=1 pmi_subversion=1").requireSuccess();
        space = ask("get_my_kvsname").requireSuccess().get("kvsname");
    }

    @Override
    List<String> exchange(int round, String word, Deadline deadline) {
        ask("put kvsname=" + space + " key=" + key(round, rank) + " value=" + word)
                .requireSuccess();
        barrier(round, deadline);
        return IntStream.range(0, size)
                .mapToObj(other -> ask("get kvsname=" + space + " key=" + key(round, other))
                        .requireSuccess()
                        .get("value"))
                .toList();
    }

    private static String key(int round, int rank) {
        return "jfabric-" + round + "-" + rank;
    }

    private void barrier(int round, Deadline deadline) {
        send("barrier_in");
        inBarrier = true;
        for (int slices = 0; inBarrier; slices++) {
            if (deadline.hasPassed()) {
                throw deadline.missed(
                        size,
                        other -> other != rank
                                && !ask("lookup_name service=" + name(round, other))
                                        .isSuccess());
            }
            if (slices == PATIENT_SLICES) {
                ask("publish_name service=" + name(round, rank) + " port=waiting");
            } else {
                next();
            }
        }
    }

    private String name(int round, int other) {
        return space + "-" + key(round, other);
    }

    /** Slurm's server takes one command from each read, so a request must not lie in the socket together with {@code barrier_in}. */
    private PmiReply ask(String request) {
        Deadline deadline = new Deadline(REPLY_TIME);
        while (inBarrier && socket.hasUnreadOutput() && deadline.millisLeft() > 0) {
            var _ = next();
        }
        send(request);
        while (deadline.millisLeft() > 0) {
            PmiReply reply = next();
            if (reply != null) {
                return reply;
            }
        }
        throw new FabricException(
                Errno.ETIMEDOUT, "the launcher has not answered for " + REPLY_TIME.toSeconds() + " s");
    }

    private void send(String request) {
        try {
            socket.send(("cmd=" + request + "\n").getBytes(US_ASCII));
        } catch (OsException e) {
            throw gone(e);
        }
    }

    /** Waits a little, and returns the next reply unless that ends the barrier, which may come between any others. */
    private @Nullable PmiReply next() {
        if (unread.indexOf("\n") < 0) {
            receive();
        }
        int end = unread.indexOf("\n");
        if (end < 0) {
            return null;
        }
        PmiReply reply = PmiReply.parse(unread.substring(0, end));
        unread.delete(0, end + 1);
        if (reply.is("barrier_out")) {
            reply.requireSuccess();
            inBarrier = false;
            return null;
        }
        return reply;
    }

    private void receive() {
        if (unread.length() > PmiReply.MAX_LENGTH) {
            throw new FabricException(Errno.EPROTO, "a PMI reply of the launcher has no end");
        }
        try {
            byte[] bytes = socket.receive(SLICE_MILLIS);
            if (bytes == null) {
                throw gone(null);
            }
            unread.append(new String(bytes, US_ASCII));
        } catch (OsException e) {
            throw gone(e);
        }
    }

    private static FabricException gone(@Nullable OsException cause) {
        return new FabricException(Errno.ECONNRESET, "the launcher has closed its connection", cause);
    }

    /** The launcher answers by ending this process. Halting first could lose the code. */
    @Override
    public void abort(int code) {
        send("abort exitcode=" + code);
        var _ = socket.receive(ABORT_MILLIS);
    }

    @Override
    public void close() {
        try {
            ask("finalize");
        } catch (FabricException launcherHasGone) {
            // so there is nobody to tell
        } finally {
            socket.close();
        }
    }
}
