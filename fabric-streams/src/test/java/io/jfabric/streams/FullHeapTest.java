package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Heap;
import io.jfabric.standin.Jvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A stream that is busy while the heap is full. The JDK's own reads and writes of direct buffers need no heap. */
class FullHeapTest {
    @SuppressWarnings("UnusedVariable") // it keeps the heap full
    private static Object[] hog;

    @Test
    void itsCallsSucceedAndItMovesAfterwards() throws Exception {
        run(BecomesBusy.class);
    }

    @Test
    void itsMeetingGoesOnAfterwards() throws Exception {
        run(IsMeeting.class);
    }

    private static void run(Class<?> program) throws Exception {
        Process child = Jvm.of(program, List.of("-Xmx24m", "-XX:+UseSerialGC", "-XX:-UseTLAB"))
                .start();
        try {
            assertThat(child.waitFor(Duration.ofMinutes(1))).as("it has moved").isTrue();
            assertThat(child.exitValue()).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    static final class BecomesBusy {
        public static void main(String[] arguments) throws IOException {
            try (Pair pair = Pair.of(Map.of())) {
                ByteBuffer buffer = ByteBuffer.allocateDirect(1);
                pass(pair, buffer, 1);
                inAFullHeap(() -> pass(pair, buffer, 600));
                pair.movedTo(StreamPath.SHM);
            }
        }
    }

    static final class IsMeeting {
        public static void main(String[] arguments) throws Exception {
            Pair.of(Map.of()).movedTo(StreamPath.SHM).close();
            try (Pair pair = Pair.of(Map.of())) {
                int written = 0;
                while (!pair.client().pathReason().contains("has not answered")) { // since that end does not read
                    for (int i = 0; i < 256; i++) {
                        written += pair.client().write(ByteBuffer.allocate(1));
                    }
                    Thread.sleep(100);
                }
                long start = System.nanoTime();
                inAFullHeap(() -> {
                    while (System.nanoTime() - start < 2_000_000_000) {} // a sleep would need the heap
                });
                pair.server().socket().getInputStream().skipNBytes(written);
                pair.movedTo(StreamPath.SHM);
            }
        }
    }

    interface Work {
        void run() throws IOException;
    }

    private static void inAFullHeap(Work work) throws IOException {
        hog = Heap.fill();
        try {
            work.run();
        } finally {
            hog = null;
        }
    }

    private static void pass(Pair pair, ByteBuffer buffer, int calls) throws IOException {
        for (int i = 0; i < calls; i++) {
            pair.client().write(buffer.clear().put(0, (byte) i));
            if (pair.server().read(buffer.clear().put(0, (byte) ~i)) != 1 || buffer.get(0) != (byte) i) {
                throw new AssertionError("byte " + i + " is wrong");
            }
        }
    }
}
