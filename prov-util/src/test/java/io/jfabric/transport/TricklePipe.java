package io.jfabric.transport;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One end of a stream that gives no more than {@link Transport} promises. It holds few bytes, moves them in pieces of
 * random sizes, reports only what follows a call that returned 0, and can break.
 */
final class TricklePipe implements ByteChannel {
    /** Where all pipes copy what they are given, while there is such a place. */
    static final AtomicReference<ByteArrayOutputStream> WRITTEN = new AtomicReference<>();

    final TricklePipe far;

    private final Object lock;
    private final Transport.Listener listener;
    private final SplittableRandom random = new SplittableRandom(1);
    private final ByteBuffer arrived = ByteBuffer.allocate(20_011);
    private boolean waiting;
    private boolean open = true;
    private long breakAfter = Long.MAX_VALUE;
    volatile boolean misbehaves;

    TricklePipe(Transport.Listener listener, Transport.Listener farListener) {
        this.listener = listener;
        lock = new Object();
        far = new TricklePipe(farListener, this);
    }

    private TricklePipe(Transport.Listener listener, TricklePipe far) {
        this.listener = listener;
        this.far = far;
        lock = far.lock;
    }

    /** Closes both ends once this one has written some more bytes. */
    void breakAfter(long byteCount) {
        synchronized (lock) {
            breakAfter = byteCount;
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        synchronized (lock) {
            if (!open) {
                throw new ClosedChannelException();
            }
            int count = move(arrived.flip(), target, Long.MAX_VALUE);
            arrived.compact();
            return count == 0 && !far.open ? -1 : count;
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (misbehaves) {
            throw new IllegalStateException("a bug in the transport");
        }
        synchronized (lock) {
            if (!open || !far.open) {
                throw new IOException("broken pipe");
            }
            int count = move(source, far.arrived, breakAfter);
            ByteArrayOutputStream copy = WRITTEN.get();
            for (int i = count; copy != null && i > 0; i--) {
                copy.write(source.get(source.position() - i));
            }
            breakAfter -= count;
            if (breakAfter == 0) {
                close();
                listener.ready(this);
            }
            return count;
        }
    }

    private int move(ByteBuffer from, ByteBuffer to, long most) {
        int piece = 1 + random.nextInt(random.nextInt(4) == 0 ? 64 : 32_000);
        int count = (int) Math.min(Math.min(from.remaining(), to.remaining()), Math.min(piece, most));
        to.put(from.slice(from.position(), count));
        from.position(from.position() + count);
        if (count == 0) {
            waiting = true;
        } else {
            far.report();
        }
        return count;
    }

    private void report() {
        if (waiting) {
            waiting = false;
            listener.ready(this);
        }
    }

    @Override
    public boolean isOpen() {
        synchronized (lock) {
            return open;
        }
    }

    @Override
    public void close() {
        synchronized (lock) {
            open = false;
            far.report();
        }
    }
}
