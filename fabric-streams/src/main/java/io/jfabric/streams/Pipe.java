package io.jfabric.streams;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;

/** What carries the bytes of a stream whose greeting has ended. No method waits. Operations are the bits of {@link SelectionKey}. */
interface Pipe {
    /** Returns the number of bytes read, or -1 at the end of the stream. */
    int read(ByteBuffer target) throws IOException;

    int write(ByteBuffer source) throws IOException;

    long write(ByteBuffer[] sources, int offset, int count) throws IOException;

    /** Returns the operations that would get somewhere now. */
    int readyOperations();

    /** Takes word that the application is about to hear of those. */
    default void reported() {}

    /** Returns what to watch the socket for, while the application waits for some operations. */
    int socketInterest(int wanted);

    void onSocket(int operations);

    void shutdownInput() throws IOException;

    void shutdownOutput() throws IOException;

    /** Starts to see all written bytes off this process, and tells whether they have left it. */
    default boolean hasLeft() {
        return true;
    }

    /** Ends the stream, in good order or as a reset. The caller then closes the socket. */
    void close(boolean resets);
}
