package io.jfabric.runtime.launch;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.os.InheritedSocket;
import io.jfabric.os.Routine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Against a server that, like Slurm's, takes one command from each read and drops the rest. */
class PmiTest {
    private static final int AF_UNIX = 1;
    private static final int SOCK_STREAM = 1;

    private final List<String> lost = new CopyOnWriteArrayList<>();

    /** Starts a server that is busy for a while after it has answered a put, and returns its client. */
    private Pmi clientOfASlowServer(boolean endsBarrier) {
        MemorySegment ends = Arena.ofAuto().allocate(JAVA_INT, 2);
        Routine.ofLibc("socketpair").require(AF_UNIX, SOCK_STREAM, 0, ends.address());
        InheritedSocket server = new InheritedSocket(ends.getAtIndex(JAVA_INT, 0));
        Thread.ofPlatform().daemon().start(() -> {
            try (server) {
                for (byte[] read; (read = server.receive(1000)) != null; ) {
                    List<String> commands = new String(read, US_ASCII).lines().toList();
                    commands.stream().skip(1).forEach(lost::add);
                    commands.stream()
                            .limit(1)
                            .forEach(command ->
                                    answer(server, PmiReply.parse(command).get("cmd"), endsBarrier));
                }
            }
        });
        return new Pmi(ends.getAtIndex(JAVA_INT, 1), 0, 2);
    }

    private static void answer(InheritedSocket server, String command, boolean endsBarrier) {
        String reply = switch (command) {
            case "barrier_in" -> endsBarrier ? "cmd=barrier_out\n" : "";
            case "lookup_name" -> "cmd=lookup_result info=fail\n";
            default -> "cmd=" + command + "_result rc=0 kvsname=job value=word\n";
        };
        server.send(reply.getBytes(US_ASCII));
        if (command.equals("put")) {
            LockSupport.parkNanos(1_200_000_000L);
        }
    }

    @Test
    @Timeout(20)
    void nothingFollowsABarrierThatTheServerHasNotRead() {
        try (Pmi pmi = clientOfASlowServer(true)) {
            assertThat(pmi.exchange(0, "word", new Deadline(Duration.ofMinutes(1))))
                    .containsExactly("word", "word");
        }
        assertThat(lost).isEmpty();
    }

    @Test
    @Timeout(20)
    void theSameHoldsForTheSearchForMissingRanks() {
        try (Pmi pmi = clientOfASlowServer(false)) {
            assertThatThrownBy(() -> pmi.exchange(0, "word", new Deadline(Duration.ofMillis(200))))
                    .hasMessageContaining("rank 1 of 2 did not join");
        }
        assertThat(lost).isEmpty();
    }
}
