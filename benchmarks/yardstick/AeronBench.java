import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.ImageFragmentAssembler;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.ByteBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Times Aeron IPC between two processes, with every message copied into a receive buffer.
 *
 * <p>Usage: {@code AeronBench initiator|target DIRECTORY lat|stream SIZE ITERATIONS}. The initiator
 * prints microseconds per transfer.
 */
public final class AeronBench {
    private final UnsafeBuffer out = new UnsafeBuffer(ByteBuffer.allocateDirect(8192));
    private final UnsafeBuffer in = new UnsafeBuffer(ByteBuffer.allocateDirect(8192));
    private final FragmentHandler handler;
    private final ExclusivePublication publication;
    private final Image image;
    private final boolean initiator;
    private long received;

    private AeronBench(Aeron aeron, boolean initiator) throws InterruptedException {
        this.initiator = initiator;
        publication = aeron.addExclusivePublication("aeron:ipc", initiator ? 10 : 11);
        Subscription subscription = aeron.addSubscription("aeron:ipc", initiator ? 11 : 10);
        while (!publication.isConnected() || !subscription.isConnected()) {
            Thread.sleep(5);
        }
        image = subscription.imageAtIndex(0);
        handler = new ImageFragmentAssembler((buffer, offset, length, header) -> {
            in.putBytes(0, buffer, offset, length);
            received++;
        });
    }

    public static void main(String[] args) throws Exception {
        boolean initiator = args[0].equals("initiator");
        try (MediaDriver driver = initiator ? null : launchDriver(args[1]);
                Aeron aeron = Aeron.connect(
                        new Aeron.Context().aeronDirectoryName(args[1]).preTouchMappedMemory(true))) {
            AeronBench bench = new AeronBench(aeron, initiator);
            int size = Integer.parseInt(args[3]);
            int iterations = Integer.parseInt(args[4]);
            double micros = 0;
            for (int pass = 0; pass < 3; pass++) { // the first two warm the JIT compiler up
                micros = args[2].equals("lat") ? bench.pingPong(size, iterations) : bench.stream(size, iterations);
            }
            if (initiator) {
                System.out.printf("%.5f%n", micros);
            } else {
                Thread.sleep(200); // lets the initiator detach before the driver stops
            }
        }
    }

    private static MediaDriver launchDriver(String directory) {
        return MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory)
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
                .termBufferSparseFile(false)
                .ipcTermBufferLength(8 << 20));
    }

    private double pingPong(int size, int iterations) {
        long start = System.nanoTime();
        for (int i = 0; i < iterations; i++) {
            if (initiator) {
                send(size);
            }
            receive(1);
            if (!initiator) {
                send(size);
            }
        }
        return (System.nanoTime() - start) / 2e3 / iterations;
    }

    private double stream(int size, int iterations) {
        long start = System.nanoTime();
        if (initiator) {
            for (int i = 0; i < iterations; i++) {
                send(size);
            }
            receive(1);
        } else {
            receive(iterations);
            send(8);
        }
        return (System.nanoTime() - start) / 1e3 / iterations;
    }

    private void send(int size) {
        while (publication.offer(out, 0, size) < 0) {}
    }

    private void receive(long count) {
        while (received < count) {
            image.poll(handler, 256);
        }
        received -= count;
    }
}
