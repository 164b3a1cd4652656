package io.jfabric.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stream of bytes that never blocks. {@link TcpSocket} says what each method does. */
public interface ByteSocket extends AutoCloseable {
    @Nullable
    ByteSocket accept();

    default void tune(int probeSeconds) {}

    default void growReceiveBuffer(int byteCount) {}

    default void acknowledgeAtOnce() {}

    default void expectMore(boolean more) {}

    long receive(CallScratch scratch, MemorySegment target, long offset, long count);

    long send(MemorySegment source, long offset, long count);

    long send(CallScratch scratch, Pieces pieces);

    /** Sends a message of a greeting. An empty send buffer takes all of it, and a hang-up is found by reading. */
    default void sendWhole(byte[] bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long _ = send(arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes), 0, bytes.length);
        }
    }

    boolean hasHungUp(CallScratch scratch);

    /** Returns why the stream has ended, if that is known and out of the ordinary. */
    default Optional<String> trouble() {
        return Optional.empty();
    }

    /** By default, what has been sent arrives even if the socket is closed. */
    default int unacknowledged() {
        return 0;
    }

    default boolean isSilentFor(Duration time) {
        return false;
    }

    default void shutDown() {}

    @Override
    void close();

    /** One whose ends are IP addresses and ports. */
    interface Inet extends ByteSocket {
        int listen(InetSocketAddress local);

        boolean connect(InetSocketAddress remote);

        InetSocketAddress localAddress();

        InetSocketAddress remoteAddress();
    }
}
