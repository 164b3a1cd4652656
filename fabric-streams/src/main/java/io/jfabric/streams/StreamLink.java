package io.jfabric.streams;

import io.jfabric.CompletionLevel;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.os.Timers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the streams between two endpoints share. Its receives are directed at its peer and are always posted, so no peer can take
 * another's buffers, and an unread stream holds up no other.
 *
 * <p>Data is injected, so nothing of a stream is left on this side once a write has returned. When the provider refuses an inject,
 * the link sends an empty marker, whose delivery says that the peer has caught up.
 */
final class StreamLink {
    private static final int RECEIVES = 16;
    private static final int MARKER = RECEIVES;
    private static final int PENDING = -1;

    /** How long a link outlasts its last stream, to take that stream's late messages and to serve the next. */
    private static final long IDLE_NANOS = 1_000_000_000;

    private static final long RETRY_NANOS = 1_000_000;

    private final StreamEndpoint home;
    private final Peer peer;
    private final int slot;
    private final Set<FabricPipe> pipes = new LinkedHashSet<>();
    private final Deque<FabricPipe> waiting = new ArrayDeque<>();
    private final Transfer marker = new Transfer();

    /** A ring in the order of posting, which is that of the peer's messages but need not be that of the completions. */
    private final Chunk[] posted = new Chunk[RECEIVES];

    private int oldest;
    private int underWay;
    private boolean congested;
    private boolean over;
    private @Nullable String failure;
    private Timers.@Nullable Timer idle;

    StreamLink(StreamEndpoint home, Peer peer) {
        this.home = home;
        this.peer = peer;
        slot = home.links.add(this);
    }

    static int slotIn(long context) {
        return (int) (context >>> Integer.SIZE) - 1;
    }

    private long context(int index) {
        return (slot + 1L) << Integer.SIZE | index;
    }

    /** Returns why this link can no longer send, if so. */
    @Nullable
    String failure() {
        return failure;
    }

    void add(FabricPipe pipe) {
        pipes.add(pipe);
        if (idle != null && failure == null) {
            idle.cancel();
            idle = null;
        }
        for (int index = 0; index < RECEIVES && posted[index] == null && failure == null; index++) {
            post(index, home.takeChunk());
        }
    }

    void remove(FabricPipe pipe) {
        if (pipes.remove(pipe) && pipes.isEmpty() && failure == null) {
            idle = home.timers.after(IDLE_NANOS, () -> end("it was idle"));
        }
    }

    private void post(int index, Chunk chunk) {
        chunk.end = PENDING;
        posted[index] = chunk;
        if (home.endpoint.tryReceive(peer, chunk.memory, 0, chunk.bytes.length, context(index))) {
            underWay++;
        } else {
            end("the endpoint has too many peers");
        }
    }

    /** Takes the end of a receive or of a marker. */
    void ended(long context, int length, @Nullable String error) {
        if ((int) context == MARKER && error != null) {
            failSending(error);
        } else if ((int) context == MARKER) {
            resume();
        } else if (error != null && !over) {
            if (home.path == StreamPath.SHM) {
                home.endpoint.disconnect(peer); // which frees what it still holds here; on a card it would be for good
            }
            end(error);
        } else if (!over) {
            posted[(int) context].end = length;
            while (!over && posted[oldest].end != PENDING) {
                post(oldest, deliver(posted[oldest]));
                oldest = (oldest + 1) % RECEIVES;
            }
        }
        underWay--;
        releaseIfOver();
    }

    /** Gives a message to its stream, unless that has closed or is another peer's, and returns a chunk for the next receive. */
    private Chunk deliver(Chunk message) {
        message.start = Chunk.HEADER;
        FabricPipe pipe = message.length() < 0 ? null : home.pipes.get(message.slot());
        return pipe != null && pipe.isNamedBy(message.id(), this) && pipe.take(message) ? home.takeChunk() : message;
    }

    boolean isCongested() {
        return congested;
    }

    /** Sends the first bytes of the endpoint's outgoing chunk, or does nothing. */
    boolean trySend(int length) {
        if (!congested && failure == null && home.endpoint.tryInject(peer, home.outgoing.memory, 0, length)) {
            home.hasSent = true;
            return true;
        }
        sendMarker();
        return false;
    }

    /** Holds up this link until all that has been sent on it has been delivered. */
    void sendMarker() {
        if (!congested && failure == null) {
            congested = true;
            postMarker();
        }
    }

    private void postMarker() {
        if (failure != null) {
            return;
        }
        if (home.endpoint.trySend(marker.peer(peer).context(context(MARKER)).level(CompletionLevel.DELIVERY))) {
            underWay++;
        } else {
            home.timers.after(RETRY_NANOS, this::postMarker);
        }
    }

    /** Tells a pipe when this link is no longer congested. */
    void await(FabricPipe pipe) {
        waiting.add(pipe);
    }

    private void resume() {
        congested = false;
        for (int left = waiting.size(); left > 0 && !waiting.isEmpty(); left--) {
            waiting.remove().resume();
        }
    }

    /** Ends this link soon. A peer that has gone may have left messages, which its streams are still owed. */
    void failSending(String cause) {
        if (failure == null) {
            stopSending(cause);
            home.timers.after(IDLE_NANOS, () -> {
                home.drain();
                end(cause);
            });
        }
    }

    private void stopSending(String cause) {
        failure = cause;
        waiting.clear();
        List.copyOf(pipes).forEach(FabricPipe::linkFailed);
    }

    /** Ends this link. The next stream to its peer makes a new one. */
    private void end(String cause) {
        if (over) {
            return;
        }
        over = true;
        underWay++; // while the receives are cancelled
        IntStream.range(0, RECEIVES).forEach(index -> home.endpoint.cancel(context(index)));
        home.forget(this, peer);
        if (failure == null) {
            stopSending(cause);
        }
        underWay--;
        releaseIfOver();
    }

    private void releaseIfOver() {
        if (over && underWay == 0) {
            home.links.remove(slot);
        }
    }
}
