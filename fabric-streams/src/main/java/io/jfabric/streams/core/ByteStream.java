package io.jfabric.streams.core;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.StreamPath;
import io.jfabric.streams.meeting.Ends;
import io.jfabric.streams.meeting.RingMemory;
import io.jfabric.streams.meeting.StreamSettings;
import io.jfabric.streams.ring.Inbound;
import io.jfabric.streams.ring.Outbound;
import io.jfabric.streams.ring.TcpFlow;
import io.jfabric.streams.ring.TcpIo;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one TCP connection, on whichever path. Every call that is not plain success ends in the JDK's own call
 * on the socket, so that ends of stream, time-outs, interrupts and exceptions are the JDK's.
 *
 * <p>One thread may read while another writes. This object's monitor guards the coming and going of the rings.
 */
public final class ByteStream {
    /** What one call that may not block takes at most, which is about as much as TCP would. */
    private static final long BURST = 4 << 20;

    private enum Reading {
        OPEN,
        SHUT,
        RESET
    }

    private enum Writing {
        OPEN,
        /** The peer's count of the bytes on TCP may differ from ours, or no more will go. Either way, no ring is of use. */
        TCP_ONLY,
        BROKEN
    }

    // The program's bytes on all paths, each under the lock of its direction.
    long bytesRead;
    long bytesWritten;

    private final TcpControl control;
    private final Move move;
    private final TcpFlow received = new TcpFlow();
    private final TcpFlow sent = new TcpFlow();
    private final ReentrantLock readLock = new ReentrantLock();
    private final ReentrantLock writeLock = new ReentrantLock();
    private final ByteBuffer[] oneTarget = new ByteBuffer[1];
    private final ByteBuffer[] oneSource = new ByteBuffer[1];

    private volatile Reading reading = Reading.OPEN;
    private volatile Writing writing = Writing.OPEN;
    private volatile @Nullable Rings rings;

    /** The program's {@code TCP_NODELAY}, while there are rings. Nagle's algorithm would hold a waking byte back. */
    private boolean noDelay;

    public ByteStream(TcpControl control, StreamSettings settings) {
        StreamClasses.AT_OPENING.run();
        this.control = control;
        move = new Move(this, settings);
    }

    /** Takes word that the socket is connected, which may come more than once. */
    public void connected() {
        move.connected();
    }

    @Nullable
    Ends ends() {
        return control.ends();
    }

    /** Takes other settings for the next meeting. */
    public void use(StreamSettings settings) {
        move.use(settings);
    }

    public int read(TcpIo tcp, ByteBuffer target) throws IOException {
        readLock.lock();
        try {
            oneTarget[0] = requireNonNull(target);
            return (int) readLocked(tcp, oneTarget, 0, 1);
        } finally {
            Arrays.fill(oneTarget, null);
            readLock.unlock();
        }
    }

    public long read(TcpIo tcp, ByteBuffer[] targets, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, targets.length);
        readLock.lock();
        try {
            return readLocked(tcp, targets, offset, length);
        } finally {
            readLock.unlock();
        }
    }

    private long readLocked(TcpIo tcp, ByteBuffer[] targets, int offset, int length) throws IOException {
        move.beforeCall();
        if (reading == Reading.RESET) {
            throw new SocketException("Connection reset");
        }
        Rings moved = rings;
        long count = moved == null || isRefused(tcp) || reading == Reading.SHUT || !canFill(targets, offset, length)
                ? received.add(tcp.read(targets, offset, length))
                : readMoved(moved, tcp, targets, offset, length);
        bytesRead += Math.max(0, count);
        move.afterCall(count);
        return count;
    }

    /** Tells whether the JDK's call will throw. If that is for an interrupt, it closes the socket too. */
    private boolean isRefused(TcpIo tcp) throws IOException {
        if (!tcp.wouldThrow()) {
            return false;
        }
        if (tcp.isBlocking() && Thread.currentThread().isInterrupted()) {
            prepareToClose();
        }
        return true;
    }

    private static boolean canFill(ByteBuffer[] targets, int offset, int length) {
        for (int i = offset; i < offset + length; i++) {
            if (targets[i].isReadOnly()) {
                return false;
            }
        }
        return TcpFlow.remaining(targets, offset, length) > 0;
    }

    private long readMoved(Rings moved, TcpIo tcp, ByteBuffer[] targets, int offset, int length) throws IOException {
        long room = TcpFlow.remaining(targets, offset, length);
        long before = received.count();
        try {
            moved.in().open();
            long count =
                    moved.in().read(tcp, targets, offset, length, moved.out().pollNanos());
            if (count < 0
                    && reading == Reading.OPEN
                    && !moved.in().hasEnded()
                    && moved.out().wasLeftUnread()) {
                reading = Reading.RESET; // as the kernel would have, when the peer died with those bytes in its socket
                writing = Writing.BROKEN;
                throw new SocketException("Connection reset");
            }
            return count;
        } catch (IllegalStateException e) {
            if (moved.equals(rings)) {
                throw e;
            }
            long count = room - TcpFlow.remaining(targets, offset, length); // the rings went while this thread slept
            return count > 0 ? count : received.add(tcp.read(targets, offset, length));
        } finally {
            if (received.count() != before) {
                control.ringsChanged();
            }
        }
    }

    public int write(TcpIo tcp, ByteBuffer source) throws IOException {
        writeLock.lock();
        try {
            oneSource[0] = requireNonNull(source);
            return (int) writeLocked(tcp, oneSource, 0, 1);
        } finally {
            Arrays.fill(oneSource, null);
            writeLock.unlock();
        }
    }

    public long write(TcpIo tcp, ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        writeLock.lock();
        try {
            return writeLocked(tcp, sources, offset, length);
        } finally {
            writeLock.unlock();
        }
    }

    private long writeLocked(TcpIo tcp, ByteBuffer[] sources, int offset, int length) throws IOException {
        move.beforeCall();
        checkNotBroken();
        long total = TcpFlow.remaining(sources, offset, length);
        long done = 0;
        try {
            for (boolean goesOn = true; goesOn; ) {
                while (length > 1 && !sources[offset].hasRemaining()) {
                    offset++;
                    length--;
                }
                Rings moved = rings;
                long count = moved == null || isRefused(tcp) || total == 0
                        ? sent.add(tcp.write(sources, offset, length))
                        : moved.out().write(tcp, sources, offset, length, total - done);
                done += count;
                goesOn = count > 0 && done < total && (tcp.isBlocking() || (moved != null && done < BURST));
            }
        } catch (IOException | RuntimeException | Error e) {
            stopWriting(e instanceof Outbound.BrokenRing ? Writing.BROKEN : Writing.TCP_ONLY);
            throw e;
        }
        bytesWritten += done;
        move.afterCall(done);
        return done;
    }

    private void checkNotBroken() throws SocketException {
        if (writing == Writing.BROKEN) {
            throw new SocketException("Broken pipe");
        }
    }

    /** Sends a file's bytes on TCP, where they take no more copies than in a ring. */
    public long send(FileTransfer transfer) throws IOException {
        writeLock.lock();
        try {
            checkNotBroken();
            announce(1);
            long count = sent.add(transfer.run());
            bytesWritten += count;
            return count;
        } catch (IOException | RuntimeException | Error e) {
            stopWriting(Writing.TCP_ONLY);
            throw e;
        } finally {
            announce(0);
            writeLock.unlock();
        }
    }

    private void announce(long more) {
        Rings moved = rings;
        if (moved != null) {
            moved.out().announce(more);
        }
    }

    /** Leaves all later writes to TCP. The caller is about to shut the output down, or to send an urgent byte. */
    public void stopWriting() {
        stopWriting(Writing.TCP_ONLY);
    }

    private synchronized void stopWriting(Writing next) {
        writing = writing == Writing.BROKEN ? writing : next;
        if (rings != null) {
            rings.out().end();
        }
    }

    /** Takes word that the socket's input has been shut down. */
    public synchronized void inputShutDown() {
        reading = reading == Reading.RESET ? reading : Reading.SHUT;
        if (rings != null) {
            rings.in().end();
        }
    }

    /** Closes the socket, and soon afterwards frees the rings. What the peer has not yet read of them stays with it. */
    public void close(Closeable socket) throws IOException {
        try (socket) {
            prepareToClose();
        } finally {
            reading = Reading.SHUT;
            writing = Writing.TCP_ONLY;
            move.closed();
        }
    }

    private synchronized void prepareToClose() throws IOException {
        stopWriting();
        if (rings != null) {
            rings.in().end();
            try {
                if (rings.in().hasUnread()) {
                    control.resetOnClose();
                }
            } catch (SocketException | ClosedChannelException hasBeenResetOrClosed) {
                // so the peer knows
            }
        }
    }

    public synchronized int available(TcpIo tcp) throws IOException {
        if (rings == null || reading != Reading.OPEN) {
            return tcp.available();
        }
        int onTcp = rings.in().expectsTcp() ? tcp.available() : 0;
        return onTcp + rings.in().ready(onTcp);
    }

    public synchronized boolean noDelay() throws IOException {
        boolean ofSocket = control.noDelay();
        return rings == null ? ofSocket : noDelay;
    }

    public synchronized void setNoDelay(boolean value) throws IOException {
        control.setNoDelay(value || rings != null);
        noDelay = value;
    }

    /** Returns the inbound ring, for a selector to poll. Its calls throw once it has been freed. */
    public @Nullable Inbound inbound() {
        Rings moved = rings;
        return moved == null ? null : moved.in();
    }

    /** Tells whether an answer through shared memory is likely, because bytes have just passed. */
    public boolean isActiveAt(long now) {
        Rings moved = rings;
        return moved != null
                && moved.path() == StreamPath.SHM
                && Math.min(now - moved.out().lastWrite(), now - moved.in().lastData())
                        < moved.out().pollNanos();
    }

    public synchronized StreamPath path() {
        return rings != null && rings.areInUse()
                ? rings.path()
                : move.isConnected() ? StreamPath.SOCKET : StreamPath.UNDECIDED;
    }

    public String pathReason() {
        return reasonFor(path());
    }

    String reasonFor(StreamPath path) {
        return switch (path) {
            case UNDECIDED -> "it is not connected";
            case SOCKET -> move.reason();
            case SHM, CARD -> Move.MET;
        };
    }

    /** Starts to use some memory, unless a direction has been closed meanwhile. */
    synchronized void attach(RingMemory memory, long spinNanos) throws IOException {
        noDelay = control.noDelay();
        control.setNoDelay(true);
        Rings fresh = new Rings(memory, received, sent, spinNanos);
        if (writing != Writing.OPEN) {
            fresh.out().end();
        }
        if (reading != Reading.OPEN) {
            fresh.in().end();
        }
        rings = fresh;
        control.ringsChanged();
        if (readLock.tryLock()) { // or else the next read opens it
            try {
                fresh.in().open();
            } finally {
                readLock.unlock();
            }
        }
    }

    /** Ends both rings if they are not wanted, and tells whether they are of no more use and have been let go. */
    boolean tryDetach(boolean areWanted, boolean isClosed) {
        Rings moved = rings;
        if (moved == null) { // a full heap has cut attaching short, or what came after the last call of this
            return true;
        }
        if ((areWanted && !moved.haveEnded()) || !writeLock.tryLock()) {
            return false;
        }
        try {
            if (!isClosed && !moved.tryRetire()) {
                return false;
            }
            synchronized (this) {
                rings = null;
                control.setNoDelay(noDelay);
            }
        } catch (IOException hasBeenClosed) {
            // so its options do not matter
        } finally {
            writeLock.unlock();
        }
        return true;
    }
}
