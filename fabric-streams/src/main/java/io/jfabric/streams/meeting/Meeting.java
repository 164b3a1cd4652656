package io.jfabric.streams.meeting;

import io.jfabric.streams.StreamPath;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One end's attempt to meet the other. The message of any exception says why the stream stays on TCP. */
public interface Meeting extends Closeable {
    /** Starts the kind of meeting that suits a connection. */
    static Meeting start(Ends ends, StreamSettings settings) throws IOException {
        boolean allowsShm = settings.paths().contains(StreamPath.SHM);
        if (allowsShm && ends.isInThisNamespace()) {
            return new ShmMeeting(ends, settings, null);
        }
        if (settings.paths().contains(StreamPath.CARD) && !settings.key().isEmpty()) {
            return new CardMeeting(ends, settings);
        }
        String directory = ShmMeeting.DIRECTORY.get(settings.inCode());
        if (allowsShm && !directory.isEmpty()) {
            return new ShmMeeting(ends, settings, Path.of(directory));
        }
        throw new IOException(
                allowsShm
                        ? "the peer is not in this network namespace; a card needs FI_STREAMS_KEY, and a container FI_SHM_DIR"
                        : "a card needs FI_STREAMS_KEY");
    }

    /** Takes the next step without waiting, and returns the memory once the ends have met. */
    @Nullable
    RingMemory poll() throws IOException;
}
