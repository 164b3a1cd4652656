package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Operation;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.hmem.IoCursor;
import io.jfabric.hmem.StagedCopies;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A rendezvous message or offered write, from its request until the sender is told that it is done. Its fetcher reuses it.
 *
 * <pre>
 * 0 ── chunks ──► front        back ◄── direct reads ── end
 * </pre>
 */
final class Fetch extends RendezvousRequest {
    final int id;
    final RendezvousPayload message = new RendezvousPayload();

    /** Whether its request has come, and it has not ended. */
    boolean open;

    /** The receive that has matched, if one has. A write has none. */
    @Nullable
    Operation receive;

    /** Where the bytes go, once that is known. */
    @Nullable
    IoCursor target;

    /** How much of the message fits the target. */
    long end;

    long front;
    long back;

    /** How the bytes can be read directly. It is {@code AWAITED} until that has been found out. */
    SenderMemory.Access access = SenderMemory.Access.AWAITED;

    /** Whether the last direct read, if there was one, was a pull. */
    boolean pulled;

    /** Whether bytes have been pulled from sources that may have been freed, and the sender has yet to say that those were still allocated. */
    boolean unconfirmed;

    /** Whether the sender will bring the front up to the back. */
    boolean streaming;

    /** Whether the target is partly on a device, where each copy has a high fixed cost. */
    boolean toDevice;

    /** Why it cannot be finished. */
    @Nullable
    Failure failure;

    private final Fetcher fetcher;

    Fetch(Fetcher fetcher, int id) {
        this.fetcher = fetcher;
        this.id = id;
    }

    @Override
    public void accept(Operation matched) {
        receive = matched;
        start(matched.buffers, Math.min(message.size(), matched.buffers.byteSize()));
    }

    /** Starts to fetch the first bytes of the message. */
    void start(IoCursor buffers, long byteCount) {
        target = buffers;
        end = byteCount;
        front = 0;
        back = byteCount;
        unconfirmed = false;
        access = SenderMemory.Access.AWAITED;
        toDevice = buffers.deviceBufferCount() > 0;
        fetcher.started(this);
    }

    IoCursor target() {
        return requireNonNull(target);
    }

    /** Returns the number of bytes that have not come. */
    long gap() {
        return Math.max(0, back - front);
    }

    boolean isOver() {
        return (gap() == 0 && !unconfirmed) || failure != null;
    }

    /**
     * Copies as much of a chunk as is needed next. Any other chunk was sent before the sender knew that it came too
     * early, or that its bytes had been read directly.
     */
    void takeChunk(long position, long payload, int length) {
        long count = Math.min(position + length, back) - front;
        if (failure != null
                || position > front
                || count <= 0
                || (toDevice && count < Math.min(gap(), Records.DEVICE_CHUNK))) {
            return;
        }
        // The region of a write may close at any time, so no copy to it is left under way.
        failure = Failures.ofCopy(
                toDevice && receive != null ? Copy.STAGED_WRITE : Copy.WRITE,
                target().seek(front),
                Window.MEMORY,
                payload + (front - position),
                count);
        front += failure == null ? count : 0;
    }

    /** Waits for the device's copies of the chunks. */
    void finishCopies() {
        try {
            if (toDevice && failure == null) {
                StagedCopies.finish(target());
            }
        } catch (IllegalStateException e) {
            failure = Failures.ofBuffer(e);
        }
    }
}
