package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How ranks find rank 0, and whom it admits. Everything is on loopback. */
class MeetingTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final byte[] KEY = new byte[32];

    private final ExecutorService threads =
            Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory());
    private final int port;

    MeetingTest() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
    }

    private Future<List<String>> meet(Rendezvous rendezvous, Duration patience) {
        return threads.submit(() -> {
            try (rendezvous) {
                return rendezvous.exchange("word" + rendezvous.rank(), new Deadline(patience));
            }
        });
    }

    private Future<List<String>> meet(int rank, int size) {
        return meet(new Star(rank, size, portWith(port, KEY)), Duration.ofMinutes(1));
    }

    private static RankZeroPort portWith(int number, byte[] key) {
        return new RankZeroPort(List.of(), RankZeroPort::lookUp, List.of(number), key);
    }

    private Socket connect() throws InterruptedException {
        while (true) {
            try {
                return new Socket(LOOPBACK, port);
            } catch (IOException notYet) {
                Thread.sleep(10);
            }
        }
    }

    @Test
    void aRankWithAnotherKeyIsToldSoAndTakesNobodysPlace() throws Exception {
        Future<List<String>> first = meet(0, 2);
        connect().close();
        byte[] other = KEY.clone();
        other[0]++;
        assertThatThrownBy(meet(new Star(1, 2, portWith(port, other)), Duration.ofSeconds(2))::get)
                .hasMessageContaining("has another key");
        assertThat(meet(1, 2).get()).isEqualTo(first.get()).containsExactly("word0", "word1");
    }

    @Test
    void allThatARankHasSaidToAnEarlierRankZeroAdmitsNobody() throws Exception {
        ByteArrayOutputStream recording = new ByteArrayOutputStream();
        Future<List<String>> earlier = meet(0, 2);
        try (ServerSocket tap = new ServerSocket(0, 1, LOOPBACK);
                Socket toRankZero = connect()) {
            var _ = meet(new Star(1, 2, portWith(tap.getLocalPort(), KEY)), Duration.ofMinutes(1));
            try (Socket caller = tap.accept()) {
                var _ = threads.submit(() -> toRankZero.getInputStream().transferTo(caller.getOutputStream()));
                for (int next;
                        !earlier.isDone() && (next = caller.getInputStream().read()) >= 0; ) {
                    recording.write(next);
                    toRankZero.getOutputStream().write(next);
                }
            } catch (SocketException rankZeroHasClosed) {
                // after the meeting
            }
        }
        assertThat(earlier.get()).hasSize(2);
        assertThat(recording.toString(US_ASCII)).doesNotContain("word1");

        Future<List<String>> later = meet(new Star(0, 2, portWith(port, KEY)), Duration.ofSeconds(2));
        try (Socket replay = connect()) {
            replay.getOutputStream().write(recording.toByteArray());
            assertThatThrownBy(later::get).hasMessageContaining("rank 1 of 2 did not join");
        }
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "0, true", "1, true"})
    void twoClaimsToOneRankBothFail(int rank, boolean inDirectory, @TempDir Path directory) {
        List<Future<List<String>>> claims = IntStream.of(0, 1, rank)
                .mapToObj(own -> inDirectory
                        ? meet(new SharedDirectory(directory, own, 3), Duration.ofSeconds(own == rank ? 60 : 1))
                        : meet(own, 3))
                .toList();
        for (Future<List<String>> claim : List.of(claims.get(rank), claims.getLast())) {
            assertThatThrownBy(claim::get).hasMessageContaining("two processes claim rank " + rank);
        }
    }

    @Test
    void aRankOfAnEarlierAttemptThatHasEndedIsReplaced() throws Exception {
        Future<List<String>> first = meet(0, 3);
        try (Line ended = new Line(connect(), KEY, true)) {
            ended.send(List.of("1 3"));
        }
        assertThat(List.of(meet(2, 3), meet(1, 3), first))
                .allSatisfy(rank -> assertThat(rank.get()).hasSize(3));
    }

    @Test
    void rankZerosNameMayResolveLate() throws Exception {
        AtomicInteger lookUps = new AtomicInteger();
        RankZeroPort late = new RankZeroPort(
                List.of("master"),
                _ -> lookUps.incrementAndGet() < 5 ? List.of() : List.of(LOOPBACK),
                List.of(port),
                KEY);
        Future<List<String>> first = meet(0, 2);
        assertThat(meet(new Star(1, 2, late), Duration.ofMinutes(1)).get()).isEqualTo(first.get());
    }

    @Test
    void theKeysFileIsMadeOnceAndMustBePrivate(@TempDir Path home) throws IOException {
        Path file = home.resolve(".jfabric/job-key");
        assertThat(IntStream.range(0, 8)
                        .parallel()
                        .mapToObj(_ -> JobKey.read(file))
                        .distinct())
                .singleElement()
                .asString()
                .hasSize(64);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        assertThatThrownBy(() -> JobKey.read(file)).hasMessageContaining("is not private");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10.0.0.1/-1,10.1.0.1/24,10.0.0.1/24 | 10.1.0.2/24,10.0.0.2/24 | 10.0.0.1",
                "10.0.2.15/24,192.168.5.1/24 | 10.0.2.15/24,192.168.5.2/24 | 192.168.5.1",
                "172.17.0.1/16,10.0.0.1/24 | 172.18.0.1/16,10.0.0.2/24 | 10.0.0.1",
                "10.1.0.1/24,10.3.0.1/24 | 10.2.0.2/24 | 10.1.0.1"
            })
    void theRouteIsThatOfTheMeetingOrElseOneThatOnlyThisHostHas(String ours, String theirs, String chosen) {
        assertThat(RouteChoice.choose(List.of(ours, theirs), new int[] {0, 1}, 0)
                        .map(RouteChoice.Route::literal))
                .contains(chosen);
    }
}
