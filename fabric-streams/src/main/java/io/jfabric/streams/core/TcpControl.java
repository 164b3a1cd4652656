package io.jfabric.streams.core;

import io.jfabric.streams.meeting.Ends;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a {@link ByteStream} needs of its socket, apart from reads and writes. */
public interface TcpControl {
    /** Returns the connection's addresses, or nothing if the socket has been closed. */
    @Nullable
    Ends ends();

    boolean noDelay() throws IOException;

    void setNoDelay(boolean value) throws IOException;

    /** Makes the close that follows do what it would do if bytes were unread. */
    void resetOnClose() throws IOException;

    /** Takes word that the stream has rings now, or that its peer may have been told that the reader is awake. */
    default void ringsChanged() {}
}
