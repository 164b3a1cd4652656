package io.jfabric.streams;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One side's part in choosing the path of a stream. */
interface StreamGreeting {
    /** The longest that a greeting may take once it has begun. */
    Duration LIMIT = Duration.ofSeconds(20);

    /** How a greeting has ended. */
    record Outcome(Pipe pipe, StreamPath path, String reason) {
        static Outcome onSocket(SocketChannel socket, ByteBuffer firstBytes, String reason) {
            return new Outcome(new SocketPipe(socket, firstBytes), StreamPath.SOCKET, reason);
        }

        static Outcome onSocket(SocketChannel socket, String reason) {
            return onSocket(socket, ByteBuffer.allocate(0), reason);
        }

        static Outcome onFabric(FabricPipe pipe) {
            return new Outcome(
                    pipe,
                    pipe.home.path,
                    pipe.home.path == StreamPath.SHM ? "both sides are on one host" : "a card joins the two sides");
        }
    }

    /** Goes on as far as the socket, the fabric and the time allow, and returns {@code null} if that is not to the end. */
    @Nullable
    Outcome advance() throws IOException;

    /** Takes word that the application has something to say, so that a silent peer is not waited for without end. */
    default void hurry() {}

    /** Lets go of all but the socket, and of the pipe unless an outcome has it. */
    void close();
}
