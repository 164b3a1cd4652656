package io.jfabric.benchmarks.everyday;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A JVM that runs one variant on two threads. For each line of input that names some work, it prints the time. */
final class Contestant {
    enum Work {
        LAT_8(8, 40_000),
        RATE_8(8, 128_000),
        LAT_64K(64 << 10, 2_000),
        BW_1M(Side.LARGEST, 192);

        private final int size;
        private final int count;

        Work(int size, int count) {
            this.size = size;
            this.count = count;
        }

        void run(Side side, boolean first) {
            if (this == LAT_8 || this == LAT_64K) {
                side.pingPong(first, size, count);
            } else {
                side.stream(first, size, count);
            }
        }
    }

    private Contestant() {}

    static void main(String[] arguments) throws InterruptedException, ExecutionException {
        Variant variant = Variant.valueOf(arguments[0]);
        if (variant == Variant.SEASONED) {
            Seasoning.apply();
        }
        Side one = new Side(variant);
        Side other = new Side(variant);
        one.meet(other);
        other.meet(one);
        try (ExecutorService second = Executors.newSingleThreadExecutor()) {
            for (String line; (line = IO.readln()) != null; ) {
                if (line.isEmpty()) {
                    System.gc(); // a long-lived program's endpoints are in the old generation
                    continue;
                }
                Work work = Work.valueOf(line);
                Future<?> theirs = second.submit(() -> {
                    other.pingPong(false, 0, 2);
                    work.run(other, false);
                });
                one.pingPong(true, 0, 2);
                long start = System.nanoTime();
                work.run(one, true);
                IO.println((System.nanoTime() - start) / 1e3 / work.count);
                theirs.get();
            }
        }
    }
}
