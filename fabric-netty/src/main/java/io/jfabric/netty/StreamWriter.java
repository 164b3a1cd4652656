package io.jfabric.netty;

import io.jfabric.streams.StreamChannel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Moves a channel's flushed messages to its stream. */
final class StreamWriter {
    /** What one turn of the loop may write, so that a fast stream does not keep the loop from the others. */
    private static final long TURN_BYTES = 1 << 20;

    private static final int MAX_BUFFERS = 1024;

    private StreamWriter() {}

    /** Writes until nothing is left, the stream is full or the turn is over. Tells whether something is left. */
    static boolean write(ChannelOutboundBuffer unsent, StreamChannel stream, int attempts) throws IOException {
        for (long left = TURN_BYTES; attempts > 0 && left > 0 && !unsent.isEmpty(); attempts--) {
            int before = unsent.size();
            long count = unsent.current() instanceof FileRegion file
                    ? writeFile(unsent, file, stream)
                    : writeBuffers(unsent, stream, left);
            if (count == 0 && unsent.size() == before) {
                break;
            }
            left -= count;
        }
        return !unsent.isEmpty();
    }

    private static long writeFile(ChannelOutboundBuffer unsent, FileRegion file, StreamChannel stream)
            throws IOException {
        long count =
                file.transferred() < file.count() ? file.transferTo(stream.transferTarget(), file.transferred()) : 0;
        if (count > 0) {
            unsent.progress(count);
        }
        if (file.transferred() >= file.count()) {
            unsent.remove();
        }
        return Math.max(count, 0);
    }

    private static long writeBuffers(ChannelOutboundBuffer unsent, StreamChannel stream, long limit)
            throws IOException {
        ByteBuffer[] buffers = unsent.nioBuffers(MAX_BUFFERS, limit);
        long count = unsent.nioBufferCount() == 0 ? 0 : stream.write(buffers, 0, unsent.nioBufferCount());
        unsent.removeBytes(count);
        return count;
    }
}
