package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import io.jfabric.os.Timers;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * A stream within its loop, from the start of its greeting until its socket is closed. That may be after the application has closed
 * it: a server may write and close before the greeting has ended, as it could on a socket.
 */
final class StreamConnection {
    /** What a server may write before its stream has a path. */
    private static final int EARLY_BYTES = ReceiveWindow.FIRST_SIZE;

    private static final long LINGER_NANOS = 30_000_000_000L;
    private static final int ALL = SelectionKey.OP_READ | SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

    final StreamLoop loop;
    ReadyHandler handler;

    /** Whether it is in the loop's queue. */
    boolean scheduled;

    volatile StreamPath path = StreamPath.UNDECIDED;
    volatile String reason = "the greeting has not ended";

    private final SocketChannel socket;
    private final SelectionKey key;
    private @Nullable StreamGreeting greeting;
    private @Nullable Pipe pipe;
    private @Nullable ByteBuffer early;
    private @Nullable IOException failure;
    private @Nullable IOException writeFailure;
    private Timers.@Nullable Timer linger;
    private Timers.@Nullable Timer patience;
    private boolean overdue;
    private int interest;
    private int watched;
    private boolean connecting;
    private boolean inputEnds;
    private boolean outputEnds;
    private boolean closing;
    private boolean closed;

    StreamConnection(StreamLoop loop, SocketChannel socket, ReadyHandler handler) throws IOException {
        this.loop = loop;
        this.socket = socket;
        this.handler = handler;
        key = loop.register(socket, 0, this::onSocket);
        loop.connections.add(this);
    }

    void accept() {
        greeting = new ServerGreeting(loop, socket, this::changed);
        patience = loop.timers.after(loop.settings.silenceNanos(), () -> {
            overdue = true;
            changed();
        });
        changed();
    }

    void connect(SocketAddress server, boolean greets) throws IOException {
        StreamGreeting opening = greets ? new ClientGreeting(loop, socket, this::changed) : null;
        try {
            socket.connect(server);
        } catch (IOException | RuntimeException e) {
            if (opening != null) {
                opening.close();
            }
            throw e;
        }
        greeting = opening;
        connecting = true;
        advance();
        changed();
    }

    private void changed() {
        loop.schedule(this);
    }

    private void onSocket(int operations) {
        if (pipe != null) {
            pipe.onSocket(operations);
        }
        changed();
    }

    /** Does this stream's own work, and then calls its handler if it is ready. */
    void run() {
        if (pipe == null || early != null || closing) {
            advance();
        }
        int ready = readyOperations();
        if (ready != 0) {
            if (pipe != null) {
                pipe.reported();
            }
            try {
                handler.ready(ready);
            } finally {
                watch();
            }
        } else {
            watch();
        }
    }

    private void advance() {
        try {
            if (failure == null && !closed) {
                greet();
                writeEarlyBytes();
            }
        } catch (IOException e) {
            failure = e;
            endGreeting();
        }
        if (closing && (failure != null || (pipe != null && early == null && pipe.hasLeft()))) {
            close();
        }
    }

    private void greet() throws IOException {
        if (pipe != null || (connecting && !socket.finishConnect())) {
            return;
        }
        StreamGreeting.Outcome outcome = greeting != null
                ? greeting.advance()
                : connecting ? StreamGreeting.Outcome.onSocket(socket, "the greeting is turned off") : null;
        connecting = false;
        if (outcome != null) {
            endGreeting();
            pipe = outcome.pipe();
            reason = outcome.reason();
            path = outcome.path();
            if (inputEnds) {
                pipe.shutdownInput();
            }
            if (outputEnds && early == null) {
                pipe.shutdownOutput();
            }
        }
    }

    private void endGreeting() {
        if (greeting != null) {
            greeting.close();
            greeting = null;
        }
        if (patience != null) {
            patience.cancel();
            patience = null;
        }
    }

    /** A failure here leaves what the peer has sent to be read. */
    private void writeEarlyBytes() {
        if (pipe == null || early == null) {
            return;
        }
        try {
            pipe.write(early.flip());
            early = early.hasRemaining() ? early.compact() : null;
            if (early == null && outputEnds) {
                pipe.shutdownOutput();
            }
        } catch (IOException e) {
            writeFailure = e;
            early = null;
        }
    }

    private int readyOperations() {
        if (closing || closed) {
            return 0;
        }
        if (failure != null) {
            return interest & ALL;
        }
        int ready =
                pipe != null ? pipe.readyOperations() | SelectionKey.OP_CONNECT : overdue ? SelectionKey.OP_CONNECT : 0;
        ready &= early == null ? ALL : ~SelectionKey.OP_WRITE;
        return interest & (inputEnds ? ready | SelectionKey.OP_READ : ready);
    }

    private void watch() {
        if (closed) {
            return;
        }
        int wanted = early == null ? interest : interest | SelectionKey.OP_WRITE;
        int operations = failure != null
                ? 0
                : pipe != null
                        ? pipe.socketInterest(wanted)
                        : connecting ? SelectionKey.OP_CONNECT : greeting != null ? SelectionKey.OP_READ : 0;
        if (operations != watched && key.isValid()) {
            watched = operations;
            key.interestOps(operations);
        }
        if (readyOperations() != 0) {
            changed();
        }
    }

    void setInterest(int operations) {
        if (operations != interest) {
            interest = operations;
            watch();
        }
    }

    /** Tells whether the stream has its path, or throws why it never will. */
    boolean isEstablished() throws IOException {
        if (failure != null) {
            throw failure;
        }
        return pipe != null;
    }

    /** Tells whether what is written now goes straight to the socket. */
    boolean isBare() {
        return path == StreamPath.SOCKET && early == null && failure == null;
    }

    int read(ByteBuffer target) throws IOException {
        return isEstablished() ? requireNonNull(pipe).read(target) : 0;
    }

    private boolean writesToPipe() throws IOException {
        if (writeFailure != null) {
            throw writeFailure;
        }
        return isEstablished() && early == null;
    }

    int write(ByteBuffer source) throws IOException {
        return writesToPipe() ? requireNonNull(pipe).write(source) : writeEarly(source);
    }

    long write(ByteBuffer[] sources, int offset, int count) throws IOException {
        if (writesToPipe()) {
            return requireNonNull(pipe).write(sources, offset, count);
        }
        long total = 0;
        for (int i = offset; i < offset + count; i++) {
            total += writeEarly(sources[i]);
        }
        return total;
    }

    private int writeEarly(ByteBuffer source) {
        if (greeting == null || !source.hasRemaining()) {
            return 0;
        }
        greeting.hurry();
        int held = early == null ? 0 : early.position();
        int count = Math.min(source.remaining(), EARLY_BYTES - held);
        if (early == null || early.remaining() < count) {
            ByteBuffer larger = ByteBuffer.allocate(Math.min(2 * (held + count), EARLY_BYTES));
            early = early == null ? larger : larger.put(early.flip());
        }
        early.put(source.slice(source.position(), count));
        source.position(source.position() + count);
        return count;
    }

    void shutdownInput() throws IOException {
        inputEnds = true;
        if (pipe != null) {
            pipe.shutdownInput();
        }
        watch();
    }

    void shutdownOutput() throws IOException {
        outputEnds = true;
        if (greeting != null) {
            greeting.hurry();
        } else if (pipe != null && early == null) {
            pipe.shutdownOutput();
        }
    }

    /** Closes the socket as soon as all that has been written has left this process, and a client has had its greeting. */
    void linger(boolean isServer) {
        closing = true;
        interest = 0;
        if (pipe == null && !isServer) {
            close();
            return;
        }
        try {
            if (!resets()) {
                shutdownOutput();
            } else if (greeting != null) {
                greeting.hurry();
            }
        } catch (IOException e) {
            failure = e;
        }
        advance();
        if (!closed) {
            linger = loop.timers.after(LINGER_NANOS, this::close);
            changed();
        }
    }

    /** Tells whether this stream has been closed, and bytes of it would be lost if the process ended now. */
    boolean owesBytes() {
        return closing && !closed && (early != null || pipe != null);
    }

    /** As with a socket, a linger time of 0 asks for a reset. */
    private boolean resets() throws IOException {
        return socket.getOption(StandardSocketOptions.SO_LINGER) == 0;
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        loop.connections.remove(this);
        endGreeting();
        if (linger != null) {
            linger.cancel();
        }
        try (socket) {
            if (pipe != null) {
                pipe.close(!closing || writeFailure != null || early != null || !socket.isOpen() || resets());
            }
        } catch (IOException hasGone) {
            // which is all that closing is for
        }
        loop.socketClosed();
    }

    boolean isClosed() {
        return closed;
    }
}
