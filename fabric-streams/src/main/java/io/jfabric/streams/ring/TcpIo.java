package io.jfabric.streams.ring;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A way to read and write a TCP connection, as {@link java.nio.channels.SocketChannel} does. */
public interface TcpIo {
    /** Tells whether a call waits until it has moved at least one byte. */
    boolean isBlocking();

    /** Tells whether a call would throw now, whatever has arrived. */
    boolean wouldThrow();

    long read(ByteBuffer[] targets, int offset, int length) throws IOException;

    long write(ByteBuffer[] sources, int offset, int length) throws IOException;

    /** Returns the count of bytes that a read would get without waiting. */
    int available() throws IOException;
}
