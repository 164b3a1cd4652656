package io.jfabric.os;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Jvm;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    /** Uses a lock so many times, fills the heap, and then uses it on this thread and on another. */
    static final class FullHeap {
        @SuppressWarnings("UnusedVariable") // it keeps the heap full
        private static Object[] hog;

        private static volatile boolean isOthersTurn;

        public static void main(String[] arguments) {
            BiasedLock lock = new BiasedLock(100);
            use(lock, Integer.parseInt(arguments[0]));
            Thread other = Thread.ofPlatform().daemon().start(() -> {
                while (!isOthersTurn) {}
                try {
                    lock.lock();
                } catch (OutOfMemoryError hasNoEffect) {
                    isOthersTurn = false;
                    return;
                }
                lock.unlock();
                isOthersTurn = false;
            });
            hog = io.jfabric.standin.Heap.fill();
            use(lock, 300);
            isOthersTurn = true;
            while (isOthersTurn) {}
            hog = null;
            Threads.join(other);
            use(lock, 300);
        }

        private static void use(BiasedLock lock, int times) {
            for (int i = 0; i < times; i++) {
                lock.lock();
                lock.unlock();
            }
        }
    }

    /** The heap fills before the bias is granted, just after that, or when it has been used. */
    @ParameterizedTest
    @ValueSource(ints = {1, 101, 200})
    void aFullHeapFailsNoUnlockAndLeavesTheLockFree(int usesBefore) throws Exception {
        Process child = Jvm.of(
                        FullHeap.class,
                        List.of("-Xmx16m", "-XX:+UseSerialGC", "-XX:-UseTLAB"),
                        Integer.toString(usesBefore))
                .start();
        try {
            assertThat(child.waitFor(2, TimeUnit.MINUTES)).as("it has ended").isTrue();
            assertThat(child.exitValue()).isZero();
        } finally {
            child.destroyForcibly();
        }
    }
}
