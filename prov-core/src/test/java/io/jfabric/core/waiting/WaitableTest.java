package io.jfabric.core.waiting;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.CompletionHandler;
import io.jfabric.os.SocketLoop;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class WaitableTest {
    @Test
    void aWakeIsNotLostToALockThatParksTheWaiter() throws InterruptedException {
        AtomicBoolean arrived = new AtomicBoolean();
        AtomicBoolean read = new AtomicBoolean();
        Waitable waitable = new Waitable("test", new SocketLoop("jfabric-relay")) {
            @Override
            protected boolean isReady(long goal, long mark) {
                return read.get();
            }
        };
        Producer producer = new Producer() {
            @Override
            public int drive() {
                read.set(arrived.get());
                return 0;
            }

            @Override
            public long prepareToSleep() {
                arrived.set(true);
                waitable.wake();
                LockSupport.parkNanos(1); // as a contended lock would
                return Long.MAX_VALUE;
            }

            @Override
            public int poll(Waitable queue, CompletionHandler handler, int limit) {
                return drive();
            }

            @Override
            public List<Integer> wakeDescriptors() {
                return List.of();
            }

            @Override
            public void close() {}
        };
        waitable.attach(producer, false);
        assertThat(waitable.awaitReady(0, 0, System.nanoTime(), Long.MAX_VALUE)).isTrue();
    }
}
