import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/** Aeron IPC, with every message copied into a receive buffer. It matches nothing, and sends single fragments. */
final class AeronSide extends Side {
    private final UnsafeBuffer out = new UnsafeBuffer(ByteBuffer.allocateDirect(4096));
    private final UnsafeBuffer in = new UnsafeBuffer(ByteBuffer.allocateDirect(4096));
    private final ExclusivePublication publication;
    private final Image image;
    private final FragmentHandler handler = (buffer, offset, length, header) -> {
        in.putBytes(0, buffer, offset, length);
        outstanding--;
    };

    private AeronSide(String[] args, Aeron aeron) throws InterruptedException {
        super(args);
        publication = aeron.addExclusivePublication("aeron:ipc", initiator ? 10 : 11);
        Subscription subscription = aeron.addSubscription("aeron:ipc", initiator ? 11 : 10);
        while (!publication.isConnected() || !subscription.isConnected()) {
            Thread.sleep(5);
        }
        image = subscription.imageAtIndex(0);
    }

    public static void main(String[] args) throws Throwable {
        try (MediaDriver driver = args[0].equals("initiator") ? null : launchDriver()) {
            String theirs = exchange(driver == null ? "-" : driver.aeronDirectoryName());
            String directory = driver == null ? theirs : driver.aeronDirectoryName();
            try (Aeron aeron = Aeron.connect(
                    new Aeron.Context().aeronDirectoryName(directory).preTouchMappedMemory(true))) {
                new AeronSide(args, aeron).serve();
            }
        }
    }

    private static MediaDriver launchDriver() {
        return MediaDriver.launchEmbedded(new MediaDriver.Context()
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
                .termBufferSparseFile(false)
                .ipcTermBufferLength(16 << 20));
    }

    @Override
    MemorySegment out() {
        return MemorySegment.ofBuffer(out.byteBuffer());
    }

    @Override
    MemorySegment in() {
        return MemorySegment.ofBuffer(in.byteBuffer());
    }

    @Override
    void postSend(long offset) {
        while (publication.offer(out, 0, (int) size) < 0) {}
    }

    @Override
    void postReceive(long offset) {
        outstanding++;
    }

    @Override
    void sendNote() {
        while (publication.offer(out, 0, 1) < 0) {}
    }

    @Override
    void receiveNote() {
        outstanding++;
    }

    @Override
    void postAccess() {
        throw new UnsupportedOperationException("Aeron has no remote memory");
    }

    @Override
    void progress() {
        if (outstanding > 0) {
            image.poll(handler, (int) outstanding);
        }
    }

    @Override
    void sleepForProgress() {
        throw new UnsupportedOperationException("Aeron cannot sleep");
    }
}
