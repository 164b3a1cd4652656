package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamSocketTest {
    @AutoClose
    private final ServerStreamSocket listener = ServerStreamSocket.listen(Pair.ANY);

    @AutoClose
    private final StreamSocket client = StreamSocket.connect(listener.localAddress(), Duration.ZERO);

    @AutoClose
    private final StreamSocket server = listener.accept();

    StreamSocketTest() throws IOException {}

    private void move() throws IOException {
        while (client.path() != StreamPath.SHM || server.path() != StreamPath.SHM) {
            client.outputStream().write(new byte[30_000]);
            server.inputStream().readNBytes(30_000);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itCanBeUsedAfterATimeOutAndAnInterrupt(boolean hasMoved) throws IOException {
        if (hasMoved) {
            move();
        }
        client.setTimeout(Duration.ofMillis(50));
        Thread.currentThread().interrupt();
        assertThatThrownBy(client.inputStream()::read).isInstanceOf(SocketTimeoutException.class);
        byte[] bytes = new byte[64 << 20];
        new Random(1).nextBytes(bytes);
        ByteBuffer source = ByteBuffer.wrap(bytes);
        assertThatThrownBy(() -> client.write(source)).isInstanceOf(SocketTimeoutException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(server.inputStream().available()).isPositive();
        byte[] arrived = server.inputStream().readNBytes(source.position());
        assertThat(Arrays.mismatch(arrived, bytes)).isEqualTo(source.position());
        client.outputStream().write(7);
        client.shutdownOutput();
        assertThat(server.inputStream().readAllBytes()).containsExactly(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseOrTheInterruptOfAVirtualThreadEndsARead(boolean interrupts) throws Exception {
        move();
        FutureTask<Integer> read = new FutureTask<>(client.inputStream()::read);
        Thread reader = Thread.startVirtualThread(read);
        Thread.sleep(50);
        if (interrupts) {
            reader.interrupt();
        } else {
            client.close();
        }
        assertThatThrownBy(read::get).hasCauseInstanceOf(ClosedChannelException.class);
        assertThat(server.inputStream().read()).isEqualTo(-1);
    }

    @Test
    void manyThreadsWaitWithNoDescriptorsOfTheirOwn() throws Exception {
        long before = Pair.descriptors();
        List<FutureTask<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            StreamSocket caller = StreamSocket.connect(listener.localAddress(), Duration.ZERO);
            StreamSocket called = listener.accept();
            tasks.add(new FutureTask<>(() -> {
                try (called) {
                    return called.inputStream().transferTo(called.outputStream());
                }
            }));
            tasks.add(new FutureTask<>(() -> {
                try (caller) {
                    for (int round = 0; round < 200; round++) {
                        caller.outputStream().write(round);
                        assertThat(caller.inputStream().read()).isEqualTo(round);
                    }
                    return null;
                }
            }));
        }
        assertThat(Pair.descriptors() - before).isLessThan(210);
        for (int i = 0; i < tasks.size(); i++) {
            (i % 3 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(tasks.get(i));
        }
        for (FutureTask<Object> task : tasks) {
            task.get();
        }
        Pair.await(() -> Pair.descriptors() < before + 20);
    }
}
