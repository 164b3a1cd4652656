package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.CompletionHandler;
import io.jfabric.Counter;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.standin.Heap;
import io.jfabric.standin.Jvm;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Statistics, the dump and the flight recorder's events, on both providers. */
class ObservationTest {
    private static final int LARGE = 2 << 20;

    private static void send(Job from, long tag, Memory memory) {
        assertThat(from.endpoint().trySendTagged(from.peer(1), tag, memory, 0, memory.byteSize(), 77))
                .isTrue();
    }

    private static void driveUntil(Ranks ranks, BooleanSupplier condition) {
        while (!condition.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
            ranks.jobs.forEach(job -> job.completions().poll(_ -> {}, 9));
        }
    }

    @ParameterizedTest
    @CsvSource({"false, shm.eager, shm.announced, shm.mapped-access", "true, efa.eager, efa.long-read, efa.rdma-access"
    })
    void theFiguresAndTheDumpShowWhatHappens(boolean tcp, String small, String large, String access) throws Exception {
        try (Ranks ranks = new Ranks(2, tcp ? Ranks.TCP : Ranks.SHM)) {
            Job a = ranks.jobs.get(0);
            Job b = ranks.jobs.get(1);
            MemoryRegion buffer = b.domain().allocate(LARGE);
            RemoteRegion region = b.endpoint().share(buffer, RemoteAccess.READ);
            assertThat(a.endpoint().tryRead(a.peer(1), region, 0, Memory.wrap(new byte[16]), 0, 16, 0))
                    .isTrue();
            driveUntil(ranks, () -> a.endpoint().statistics().pendingOperations() == 0); // so efa knows its peer
            send(a, 1, Memory.wrap(new byte[300]));
            send(a, 0xbeef, a.domain().allocate(LARGE));

            driveUntil(
                    ranks,
                    () -> b.endpoint().statistics().unexpectedMessages() == 2
                            && a.endpoint().statistics().pendingOperations() == 1);

            Statistics sender = a.endpoint().statistics();
            assertThat(sender.protocols()).containsExactlyInAnyOrder(small, large, access);
            assertThat(Stream.of(small, large, access).map(sender::bytes)).containsExactly(300L, (long) LARGE, 16L);
            assertThat(sender.operations(small)).isOne();
            assertThat(b.endpoint().statistics().stagedBytes()).isGreaterThanOrEqualTo(300);
            assertThat(b.endpoint().statistics().registeredBytes()).isGreaterThanOrEqualTo(LARGE);
            assertThat(a.endpoint().dump())
                    .containsPattern("send of 2097152 bytes to peer 1 .*tag 0xbeef, context 77")
                    .doesNotContain("@");
            assertThat(b.endpoint().dump())
                    .containsPattern("unexpected message of 300 bytes from peer 0 .*tag 0x1\n.*tag 0xbeef");

            b.async().receiveTagged(null, 1, buffer, 0, LARGE);
            Request receive = b.async().receiveTaggedAsync(null, 0xbeef, buffer, 0, LARGE);
            a.completions().await(_ -> {}, 1, Duration.ofMinutes(1));
            receive.join();
            assertThat(b.endpoint().statistics().unexpectedMessages()).isZero();
            Statistics receiver = b.endpoint().statistics();
            assertThat(receiver.bytes("shm.received-by-mapping") + receiver.bytes("shm.received-by-stream"))
                    .isEqualTo(tcp ? 0 : LARGE);
        }
    }

    @Test
    void rareThingsReachTheFlightRecorder(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("events.jfr");
        try (Recording recording = new Recording();
                Ranks ranks =
                        new Ranks(2, Ranks.SHM.set("FI_UNEXPECTED_BYTES", "0").set("FI_SHM_LARGE_PATH", "pull"))) {
            recording.start();
            Job a = ranks.jobs.get(0);
            Job b = ranks.jobs.get(1);
            Memory kilobyte = Memory.wrap(new byte[1024]);
            while (a.endpoint().tryInject(a.peer(1), kilobyte, 0, 1024)) {}
            assertThat(a.endpoint().statistics().refusedPosts()).isOne();
            driveUntil(ranks, () -> b.endpoint().statistics().unexpectedMessages() == 32);

            try (Arena arena = Arena.ofShared();
                    FileChannel channel = FileChannel.open(
                            Files.createFile(directory.resolve("cut")),
                            StandardOpenOption.READ,
                            StandardOpenOption.WRITE)) {
                send(a, 5, Memory.wrap(channel.map(FileChannel.MapMode.READ_WRITE, 0, LARGE, arena)));
                channel.truncate(0); // so that the pull fails
                Request receive =
                        b.async().receiveTaggedAsync(null, 5, b.domain().allocate(LARGE), 0, LARGE);
                while (!receive.isDone()) {
                    a.endpoint().progress();
                }
                a.close();
                assertThatThrownBy(receive::join).hasCauseInstanceOf(FabricException.class);
            }
            assertThatThrownBy(() -> b.async().receiveTagged(b.peer(0), 6, kilobyte, 0, 1))
                    .isInstanceOf(FabricException.class);

            recording.dump(file);
        }
        assertThat(RecordingFile.readAllEvents(file).stream()
                        .map(event -> event.getEventType().getName()))
                .contains(
                        "io.jfabric.PeerConnected",
                        "io.jfabric.PeerLost",
                        "io.jfabric.OperationFailed",
                        "io.jfabric.FallbackTaken",
                        "io.jfabric.CapReached",
                        "io.jfabric.EndpointStatistics");
    }

    @Test
    void anEventForWhichTheHeapHasNoRoomIsDropped() throws Exception {
        Process child = Jvm.of(FullHeap.class, List.of("-Xmx32m", "-XX:+UseSerialGC", "-XX:-UseTLAB"))
                .start();
        try {
            assertThat(child.waitFor()).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    /** Waits and takes part in a collective, with a recording on and a full heap. */
    static final class FullHeap {

        private static final CompletionHandler IGNORE = _ -> {};

        @SuppressWarnings("UnusedVariable") // it keeps the heap full
        private static Object[] hog;

        public static void main(String[] arguments) throws Exception {
            try (Job job = Job.join();
                    Recording recording = new Recording()) {
                Counter counter = job.domain().openCounter();
                waitInEveryWay(job, counter);
                recording.start();
                hog = Heap.fill();
                try {
                    waitInEveryWay(job, counter);
                } finally {
                    hog = null;
                }
            }
        }

        /** No wait sleeps, since the first that does would need the heap itself. */
        private static void waitInEveryWay(Job job, Counter counter) throws InterruptedException {
            if (job.completions().await(IGNORE, 1, Duration.ZERO) > 0 || counter.await(1, Duration.ZERO)) {
                throw new AssertionError("nothing has been posted");
            }
            job.world().barrier();
        }
    }
}
