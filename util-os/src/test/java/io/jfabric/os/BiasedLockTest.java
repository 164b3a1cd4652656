package io.jfabric.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class BiasedLockTest {
    private long count;

    @Test
    void nestedUseByThreadsThatRevokeEachOtherLosesNothing() {
        for (int round = 0; round < 200; round++) {
            BiasedLock lock = new BiasedLock(1);
            Runnable work = () -> {
                for (int i = 0; i < 5000; i++) {
                    lock.lock();
                    try {
                        long seen = count;
                        lock.lock();
                        lock.unlock();
                        count = seen + 1;
                    } finally {
                        lock.unlock();
                    }
                }
            };
            List.of(
                            Thread.ofPlatform().start(work),
                            Thread.ofPlatform().start(work),
                            Thread.ofVirtual().start(work))
                    .forEach(Threads::join);
        }
        assertThat(count).isEqualTo(200 * 3 * 5000);
    }
}
