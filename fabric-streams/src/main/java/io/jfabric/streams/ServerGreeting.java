package io.jfabric.streams;

import io.jfabric.FabricException;
import io.jfabric.os.Timers;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers a client's offers, or finds that it is an ordinary TCP client. */
final class ServerGreeting implements StreamGreeting {
    private static final int MAX_OFFERS = 8;
    private static final String ORDINARY = "the client sent no greeting";

    private final StreamLoop loop;
    private final SocketChannel socket;
    private final Runnable changed;
    private final FrameSocket frames;
    private final long start = System.nanoTime();
    private @Nullable FabricPipe accepted;
    private int offers;
    private boolean silent;
    private boolean timedOut;
    private Timers.@Nullable Timer silence;
    private Timers.@Nullable Timer limit;

    ServerGreeting(StreamLoop loop, SocketChannel socket, Runnable changed) {
        this.loop = loop;
        this.socket = socket;
        this.changed = changed;
        frames = new FrameSocket(socket, false);
    }

    @Override
    public void hurry() {
        if (silence == null) {
            silence = loop.timers.after(start + loop.settings.silenceNanos() - System.nanoTime(), () -> {
                silent = true;
                changed.run();
            });
        }
    }

    @Override
    public @Nullable Outcome advance() throws IOException {
        for (Frame frame; (frame = frames.receive()) != null; ) {
            if (frame.kind() == Frame.Kind.USE_SOCKET) {
                return Outcome.onSocket(socket, frame.text());
            }
            FabricPipe pipe = accepted;
            if (frame.kind() == Frame.Kind.USE_FABRIC && pipe != null && pipe.isHeard()) {
                accepted = null;
                return Outcome.onFabric(pipe);
            }
            if (frame.kind() != Frame.Kind.OFFER || ++offers > MAX_OFFERS) {
                throw new ProtocolException("the client's greeting is out of order");
            }
            frames.send(answer(frame));
        }
        if (frames.isForeign() || (silent && !frames.hasGreeted())) {
            return Outcome.onSocket(socket, frames.firstBytes(), ORDINARY);
        }
        if (timedOut) {
            throw new SocketTimeoutException(
                    "the client has not finished its greeting within " + LIMIT.toSeconds() + " s");
        }
        if (limit == null && frames.hasGreeted()) {
            limit = loop.timers.after(LIMIT.toNanos(), () -> {
                timedOut = true;
                changed.run();
            });
        }
        return null;
    }

    private Frame answer(Frame offer) {
        if (accepted != null) {
            accepted.close(true);
            accepted = null;
        }
        Optional<StreamPath> path = loop.settings.paths().stream()
                .filter(own -> own.name().equals(offer.path()))
                .findFirst();
        if (path.isEmpty()) {
            return Frame.of(Frame.Kind.DECLINE, "FI_STREAMS_PATHS leaves it out at the server");
        }
        if (path.get() == StreamPath.SHM && !offer.isFromThisHost()) {
            return Frame.of(Frame.Kind.DECLINE, "the two sides are on different hosts");
        }
        try {
            accepted = new FabricPipe(loop.endpointOn(path.get()), socket, changed);
            accepted.attach(offer);
            String failure = accepted.linkFailure();
            return failure == null
                    ? Frame.of(Frame.Kind.ACCEPT, accepted)
                    : Frame.of(Frame.Kind.DECLINE, "at the server: " + failure);
        } catch (FabricException | IllegalArgumentException e) {
            return Frame.of(Frame.Kind.DECLINE, "at the server: " + e.getMessage());
        }
    }

    @Override
    public void close() {
        Stream.of(silence, limit).filter(Objects::nonNull).forEach(Timers.Timer::cancel);
        if (accepted != null) {
            accepted.close(true);
        }
    }
}
