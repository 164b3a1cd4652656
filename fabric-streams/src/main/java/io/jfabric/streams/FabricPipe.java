package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.os.Timers;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.security.SecureRandom;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a stream that take a fabric, as messages of its {@link StreamLink}.
 *
 * <p>The socket carries only the end of the stream: 8 bytes that give its length. So an end never waits for room, and a hang-up
 * without one is a reset.
 */
final class FabricPipe implements Pipe {
    /** How long the socket and the fabric wait for each other's last word. */
    private static final long GRACE_NANOS = 10_000_000_000L;

    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
    /** How often a writer looks for a hang-up itself, in case its loop is not being run. */
    private static final long LOOK_NANOS = 50_000_000;

    private static final SecureRandom IDS = new SecureRandom();

    final long id = IDS.nextLong();
    final int slot;
    final StreamEndpoint home;
    private final SocketChannel socket;
    private final Runnable changed;
    private final ReceiveWindow window;
    private final ByteBuffer end = ByteBuffer.allocate(Long.BYTES + 1);
    private final ByteBuffer[] single = new ByteBuffer[1];
    private @Nullable StreamLink link;
    private long peersId;
    private int peersSlot;
    private long sent;
    private long allowed;
    private long lastLook = System.nanoTime();
    private boolean heard;
    private boolean waits;
    private boolean hungUp;
    private boolean discards;
    private boolean hasEnded;
    private boolean marked;
    private boolean closed;
    private @Nullable String failure;
    private Timers.@Nullable Timer grace;

    /** Makes a pipe that has no peer yet. It runs {@code changed} whenever it may have become ready, heard or failed. */
    FabricPipe(StreamEndpoint home, SocketChannel socket, Runnable changed) {
        this.home = home;
        this.socket = socket;
        this.changed = changed;
        window = new ReceiveWindow(home);
        slot = home.pipes.add(this);
    }

    /** Takes the peer from its greeting, or throws a {@link FabricException} or an {@link IllegalArgumentException}. */
    void attach(Frame greeting) {
        peersId = greeting.id();
        peersSlot = greeting.slot();
        link = home.linkTo(Address.parse(greeting.text()));
        link.add(this);
    }

    /** Tells whether a message has come, which proves that the fabric joins the two sides. */
    boolean isHeard() {
        return heard;
    }

    /** Returns why the fabric does not reach the peer, if that is known. */
    @Nullable
    String linkFailure() {
        return link == null ? null : link.failure();
    }

    boolean isNamedBy(long givenId, StreamLink from) {
        return id == givenId && from.equals(link);
    }

    /** Takes a message, and tells whether it has kept the chunk. */
    boolean take(Chunk message) {
        heard = true;
        allowed += Math.max(0, message.limit() - (int) allowed);
        boolean kept = false;
        if (failure == null && message.offset() != (int) window.received()) {
            failure = "some of the peer's messages have been lost";
        } else if (failure == null && !window.hasRoomFor(message)) {
            failure = "the peer has sent more than its window";
        } else if (message.length() > 0 && failure == null) {
            kept = window.add(message);
        }
        if (discards) {
            window.read(null);
        }
        announce();
        changed.run();
        return kept;
    }

    /** Tells the peer its limit, if that is due, as it is at the start. */
    void announce() {
        if (window.owesLimit() && !waits && !closed && !hungUp) {
            boolean _ = trySend(0);
        }
    }

    private boolean trySend(int length) {
        home.outgoing.setHeader(peersId, peersSlot, window.limit(), sent);
        if (!requireNonNull(link).trySend(Chunk.HEADER + length)) {
            awaitLink();
            return false;
        }
        window.announced();
        return true;
    }

    private void awaitLink() {
        if (!waits) {
            waits = true;
            requireNonNull(link).await(this);
        }
    }

    void resume() {
        waits = false;
        if (!closed) {
            announce();
            changed.run();
        }
    }

    void linkFailed() {
        awaitTheRest();
        changed.run();
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (!window.isEmpty()) {
            int count = window.read(target);
            announce();
            return count;
        }
        if (failure != null && !isComplete()) {
            throw reset(failure);
        }
        return isComplete() ? -1 : 0;
    }

    private boolean hasLength() {
        return end.position() == Long.BYTES;
    }

    private boolean isComplete() {
        return hasLength() && end.getLong(0) == window.received();
    }

    private static SocketException reset(String cause) {
        return new SocketException("Connection reset: " + cause);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        single[0] = source;
        try {
            return (int) write(single, 0, 1);
        } finally {
            single[0] = NOTHING;
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int count) throws IOException {
        long now = System.nanoTime();
        if (now - lastLook > LOOK_NANOS && !hungUp) {
            lastLook = now;
            onSocket(SelectionKey.OP_READ);
            changed.run();
        }
        if (failure != null || hungUp || linkFailure() != null) {
            return writeToNobody(sources, offset, count);
        }
        long before = sent;
        for (int length; !waits && (length = gather(sources, offset, count)) > 0 && trySend(length); ) {
            sent += length;
            int used = skip(sources, offset, length);
            offset += used;
            count -= used;
        }
        return sent - before;
    }

    /** Copies the next message's bytes to the outgoing chunk without consuming them, and returns their number. */
    private int gather(ByteBuffer[] sources, int offset, int count) {
        byte[] message = home.outgoing.bytes;
        int room = (int) Math.min(message.length - Chunk.HEADER, allowed - sent);
        int length = 0;
        for (int i = offset; i < offset + count && length < room; i++) {
            int run = Math.min(sources[i].remaining(), room - length);
            sources[i].get(sources[i].position(), message, Chunk.HEADER + length, run);
            length += run;
        }
        return length;
    }

    /** Consumes some bytes, and returns the number of buffers before the one that had the last. */
    private static int skip(ByteBuffer[] sources, int offset, int length) {
        for (int i = offset; ; i++) {
            int run = Math.min(sources[i].remaining(), length);
            sources[i].position(sources[i].position() + run);
            length -= run;
            if (length == 0) {
                return i - offset;
            }
        }
    }

    /** As on a socket, a write to a peer that has closed does not fail at once. Failing would make many programs drop its last bytes. */
    private long writeToNobody(ByteBuffer[] sources, int offset, int count) throws IOException {
        boolean hasUnread = hasLength() && !(isComplete() && window.isEmpty());
        int length = failure == null && hasUnread ? gather(sources, offset, count) : 0;
        if (length == 0) {
            throw new SocketException("Broken pipe: "
                    + Objects.requireNonNullElse(failure, hungUp ? "the peer has closed the stream" : linkFailure()));
        }
        sent += length;
        var _ = skip(sources, offset, length);
        return length;
    }

    @Override
    public int readyOperations() {
        boolean readable = !window.isEmpty() || failure != null || isComplete();
        boolean writable = (sent < allowed && !waits) || failure != null || hungUp || linkFailure() != null;
        return (readable ? SelectionKey.OP_READ : 0) | (writable ? SelectionKey.OP_WRITE : 0);
    }

    @Override
    public int socketInterest(int wanted) {
        return hungUp ? 0 : SelectionKey.OP_READ;
    }

    @Override
    public void onSocket(int operations) {
        try {
            int count;
            do {
                count = socket.read(end);
            } while (count > 0 && end.hasRemaining());
            hungUp = count < 0 || !end.hasRemaining();
        } catch (IOException reset) {
            hungUp = true;
        }
        if (hungUp && hasLength()) {
            awaitTheRest();
        } else if (hungUp) {
            home.drain(); // what the peer had written comes first
            failure = "the peer has died, or has aborted the stream";
        }
    }

    /** One of the two ways has ended. If the other does not bring the rest of the stream soon, it never will. */
    private void awaitTheRest() {
        if (grace == null && !isComplete() && !closed) {
            grace = home.timers.after(GRACE_NANOS, () -> {
                home.drain(); // the loop may not have been run meanwhile

                failure = isComplete()
                        ? failure
                        : Objects.requireNonNullElse(linkFailure(), "the peer's last bytes have not come");
                changed.run();
            });
        }
    }

    @Override
    public void shutdownInput() {
        discards = true;
        window.read(null);
        announce();
    }

    @Override
    public void shutdownOutput() throws IOException {
        if (!hasEnded && !hungUp) {
            hasEnded = true;
            socket.write(ByteBuffer.allocate(Long.BYTES).putLong(0, sent));
        }
    }

    /** What is in shared memory outlives this process. What waits for a card does not. */
    @Override
    public boolean hasLeft() {
        if (home.path == StreamPath.SHM || sent == 0 || hungUp || linkFailure() != null) {
            return true;
        }
        if (!marked) {
            marked = !requireNonNull(link).isCongested(); // an earlier marker does not cover all
            link.sendMarker();
            awaitLink();
        }
        return !waits;
    }

    @Override
    public void close(boolean resets) {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (!resets) {
                shutdownOutput();
                socket.read(end); // unread bytes would turn the close into a reset
            }
        } catch (IOException peerHasGone) {
            // so nobody is left to tell
        }
        if (grace != null) {
            grace.cancel();
        }
        window.read(null);
        home.pipes.remove(slot);
        if (link != null) {
            link.remove(this);
        }
    }
}
