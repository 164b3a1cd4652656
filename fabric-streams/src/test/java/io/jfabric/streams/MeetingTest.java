package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Jvm;
import io.jfabric.standin.Toolchain;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The meetings that need the operator's word. */
@Tag("slow")
class MeetingTest {
    private static Map<String, String> card(String key, boolean isEager) {
        return Map.of("FI_STREAMS_PATHS", "card", "FI_STREAMS_KEY", key, "FI_STREAMS_EAGER", "" + isEager);
    }

    /** Runs on the emulator. */
    static final class OnCard {
        public static void main(String[] arguments) throws Exception {
            try (Pair pair = Pair.of(card("key", false)).movedTo(StreamPath.CARD)) {
                long before = tcpBytes(pair);
                for (int i = 0; i < 100; i++) {
                    Pair.pass(pair.client(), pair.server(), 200_000);
                }
                assertThat(tcpBytes(pair) - before).isLessThan(2_000_000);
                Pair.await(() -> pair.client().path() == StreamPath.SOCKET
                        && pair.server().path() == StreamPath.SOCKET);
                pair.movedTo(StreamPath.CARD);
            }
            for (long seed = 0; seed < 4; seed++) {
                try (Pair pair = Pair.of(card("key", true)).movedTo(StreamPath.CARD)) {
                    OrderTest.race(pair, seed);
                }
            }
            try (Pair pair = Pair.of(
                    FabricSelectorProvider.create(card("one", true)),
                    FabricSelectorProvider.create(card("other", true)))) {
                AtomicInteger rounds = new AtomicInteger();
                pair.talkUntil(() -> rounds.incrementAndGet() > 50);
                assertThat(pair.server().path()).isEqualTo(StreamPath.SOCKET);
            }
        }

        private static long tcpBytes(Pair pair) throws IOException {
            String figures = new ProcessBuilder(
                            "ss", "-Htin", "sport = " + pair.client().socket().getLocalPort())
                    .start()
                    .inputReader()
                    .readAllAsString();
            return Long.parseLong(figures.replaceFirst("(?s).*bytes_acked:(\\d+).*", "$1"));
        }
    }

    private static int run(ProcessBuilder command) throws Exception {
        Process process = command.start();
        try {
            return process.waitFor();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    @Test
    void aStreamTakesACardWithTheSameKeyAndNoOther(@TempDir Path network) throws Exception {
        ProcessBuilder launch = Jvm.of(OnCard.class, List.of());
        Emulator.on(network, "EFA_EMULATOR_REORDER=1").accept(launch);
        assertThat(run(launch)).isZero();
    }

    /** Echoes at 10.0.0.1, or else calls there from another namespace, and exits with the ordinal of the path that it comes to. */
    static final class Contained {
        public static void main(String[] arguments) throws Exception {
            InetSocketAddress address = new InetSocketAddress("10.0.0.1", 7000);
            if (arguments.length == 0) {
                StreamSocket echo = ServerStreamSocket.listen(address).accept();
                echo.inputStream().transferTo(echo.outputStream());
                return;
            }
            Pair.await(() -> new ProcessBuilder(
                                    "grep",
                                    "-q",
                                    ":1B58 ",
                                    "/proc/" + arguments[0] + "/net/tcp",
                                    "/proc/" + arguments[0] + "/net/tcp6")
                            .start()
                            .waitFor()
                    == 0);
            StreamSocket stream = StreamSocket.connect(address, Duration.ZERO);
            while (stream.path() == StreamPath.SOCKET && !stream.pathReason().contains("FI_SHM_DIR")) {
                stream.outputStream().write(new byte[1000]);
                stream.inputStream().readNBytes(1000);
            }
            System.exit(stream.path() == StreamPath.SHM ? 101 : 100);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void containersMeetOnlyInADirectoryThatTheyShare(boolean shares, @TempDir Path directory) throws Exception {
        List<String> script = List.of("unshare", "--user", "--map-root-user", "--net", "sh", "-ec", """
                ip link add near type veth peer name far; ip address add 10.0.0.1/24 dev near; ip link set near up
                [ $# != 0 ] || exit 0
                "$@" &
                unshare --net sh -ec 'nsenter --net=/proc/$0/ns/net ip link set far netns $$
                    ip address add 10.0.0.2/24 dev far; ip link set far up; exec "$@" $0' $! "$@"
                """, "-");
        Toolchain.require(
                Files.exists(Path.of("/usr/bin/unshare")) && run(new ProcessBuilder(script)) == 0,
                "network namespaces");
        ProcessBuilder launch = Jvm.of(Contained.class, List.of("-Djfabric.shm.dir=" + (shares ? directory : "")));
        launch.command().addAll(0, script);
        assertThat(run(launch)).isEqualTo(shares ? 101 : 100);
    }
}
