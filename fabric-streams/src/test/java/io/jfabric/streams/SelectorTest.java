package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class SelectorTest {
    private final FabricSelectorProvider provider = FabricSelectorProvider.create(Pair.EAGER);

    @Test
    void oneOfTheJdksChannelsIsSelectedCancelledAndFreedAsOnItsOwnSelector() throws IOException {
        try (Selector selector = provider.openSelector()) {
            DatagramChannel udp = DatagramChannel.open().bind(Pair.ANY);
            SocketAddress address = udp.getLocalAddress();
            SelectionKey key = udp.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            udp.send(ByteBuffer.allocate(1), address);
            assertThat(selector.select()).isOne();
            assertThat(selector.selectedKeys()).containsExactly(key);
            key.cancel();
            udp.configureBlocking(true).configureBlocking(false);
            assertThatThrownBy(() -> udp.register(selector, 0)).isInstanceOf(CancelledKeyException.class);
            selector.selectNow();
            udp.register(selector, SelectionKey.OP_READ);
            assertThat(selector.select()).isOne();
            udp.close();
            selector.selectNow();
            assertThat(selector.keys()).isEmpty();
            DatagramChannel.open().bind(address).close();
        }
    }

    @Test
    void aSelectionEndsForAWakeUpAnInterruptATimeOutOrAClose() throws Exception {
        try (Pair pair = Pair.of(provider, provider).movedTo(StreamPath.SHM)) {
            Selector selector = provider.openSelector();
            pair.server().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            assertThat(selector.wakeup().select()).isZero();
            long start = System.nanoTime();
            assertThat(selector.select(30)).isZero();
            assertThat(System.nanoTime() - start).isGreaterThan(29_000_000);
            Thread.currentThread().interrupt();
            assertThat(selector.select()).isZero();
            assertThat(Thread.interrupted()).isTrue();
            Thread selecting = Thread.ofPlatform().start(new FutureTask<>(() -> selector.select()));
            Thread.sleep(30);
            selector.close();
            selecting.join();
            assertThat(pair.server().isRegistered()).isFalse();
        }
    }

    @Test
    void aSleepingSelectorSeesBytesAfterAnotherThreadHasRead() throws Exception {
        try (Pair pair = Pair.of(provider, provider).movedTo(StreamPath.SHM);
                Selector selector = provider.openSelector()) {
            pair.server().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            for (int i = 0; i < 200; i++) {
                FutureTask<Integer> selection = new FutureTask<>(() -> selector.select(_ -> {}));
                Thread.ofPlatform().start(selection);
                Thread.sleep(1);
                pair.client().write(ByteBuffer.allocate(10));
                while (pair.server().read(ByteBuffer.allocate(5)) == 0) {}
                selection.get();
                assertThat(pair.server().read(ByteBuffer.allocate(9))).isEqualTo(5);
            }
        }
    }

    @Test
    void theWayThroughARingAllocatesNothing() throws IOException {
        try (Pair pair = Pair.of(provider, provider).movedTo(StreamPath.SHM);
                Selector selector = provider.openSelector()) {
            SelectionKey key = pair.server().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            ByteBuffer bytes = ByteBuffer.allocateDirect(64);
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            long garbage;
            do { // until it has been compiled
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 10_000; i++) {
                    pair.client().write(bytes.clear());
                    selector.select();
                    selector.selectedKeys().remove(key);
                    pair.server().read(bytes.clear());
                }
                garbage = threads.getCurrentThreadAllocatedBytes() - before;
            } while (garbage > 1000);
            assertThat(bytes.position()).isEqualTo(64);
        }
    }
}
