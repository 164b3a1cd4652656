package io.jfabric.net.socket;

import io.jfabric.os.ByteSocket;
import io.jfabric.os.Pieces;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes of a connection, in the clear. Sending and receiving are as in {@link TcpSocket}. If either throws because
 * of the caller's memory, it has moved nothing.
 */
class Wire {
    final ByteSocket socket;
    final Workspace workspace;

    private final AtomicLong sent = new AtomicLong();

    Wire(ByteSocket socket, Workspace workspace) {
        this.socket = socket;
        this.workspace = workspace;
    }

    long receive(MemorySegment target, long offset, long count) {
        return socket.receive(workspace.calls, target, offset, count);
    }

    /** Takes a part of the connection's own buffer. */
    long send(MemorySegment source, long offset, long count) {
        return counted(socket.send(source, offset, count));
    }

    long send(Pieces pieces) {
        return counted(socket.send(workspace.calls, pieces));
    }

    final long counted(long result) {
        sent.setRelease(sent.getPlain() + Math.max(result, 0)); // pairs with the acquire in acknowledged
        return result;
    }

    /** Gives the kernel what has been taken and not sent, and tells whether that was all of it. */
    boolean flush() {
        return true;
    }

    /** Tells whether the kernel has all that has been taken. */
    boolean isFlushed() {
        return true;
    }

    /** Tells whether there is something to receive that the socket no longer shows. */
    boolean hasInput() {
        return false;
    }

    /** Tells whether the input has ended because it was altered. */
    boolean wasAltered() {
        return false;
    }

    /** Returns the position in the socket's stream at which all that has been taken ends. */
    long position() {
        return sent.getPlain();
    }

    /** Returns a position up to which the other host has the stream. Any thread may ask. */
    final long acknowledged() {
        return sent.getAcquire() - socket.unacknowledged();
    }
}
