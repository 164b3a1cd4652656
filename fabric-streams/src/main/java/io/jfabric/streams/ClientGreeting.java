package io.jfabric.streams;

import io.jfabric.FabricException;
import io.jfabric.os.Timers;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Offers each fabric in turn. One that the server accepts is used once a message has gone both ways on it, so a path that only
 * looks right, such as a card behind a firewall, ends on the socket too.
 */
final class ClientGreeting implements StreamGreeting {
    private static final Duration PROOF = Duration.ofSeconds(5);

    private final StreamLoop loop;
    private final SocketChannel socket;
    private final Runnable changed;
    private final FrameSocket frames;
    private final Iterator<StreamPath> untried;
    private final List<String> reasons = new ArrayList<>();
    private @Nullable FabricPipe offered;
    private boolean awaitsAnswer;
    private boolean timedOut;
    private Timers.@Nullable Timer timer;

    /** Opens the first endpoint already, since a server that speaks first does not wait long for the greeting. */
    ClientGreeting(StreamLoop loop, SocketChannel socket, Runnable changed) {
        this.loop = loop;
        this.socket = socket;
        this.changed = changed;
        frames = new FrameSocket(socket, true);
        untried = loop.settings.paths().iterator();
        if (!untried.hasNext()) {
            reasons.add("FI_STREAMS_PATHS allows no other at the client");
        }
        offered = nextPipe();
    }

    private @Nullable FabricPipe nextPipe() {
        while (untried.hasNext()) {
            StreamPath path = untried.next();
            try {
                return new FabricPipe(loop.endpointOn(path), socket, changed);
            } catch (FabricException e) {
                reasons.add("no " + name(path) + " at the client: " + e.getMessage());
            }
        }
        return null;
    }

    private static String name(StreamPath path) {
        return path.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public @Nullable Outcome advance() throws IOException {
        if (timer == null) {
            offer();
        }
        Frame answer = frames.receive();
        if (frames.isForeign() || (timedOut && !frames.hasGreeted())) {
            throw new ConnectException("no fabric server answers there: it "
                    + (timedOut ? "has said nothing for " + LIMIT.toSeconds() + " s" : "has not returned the greeting")
                    + ". Use a fabric server, or turn the greeting off");
        }
        if (answer != null
                && (!awaitsAnswer
                        || (answer.kind() != Frame.Kind.DECLINE
                                && (answer.kind() != Frame.Kind.ACCEPT || offered == null)))) {
            throw new ProtocolException("the server's greeting is out of order");
        }
        if (answer == null && awaitsAnswer) {
            if (timedOut) {
                throw new ConnectException(
                        "the server has not finished its greeting within " + LIMIT.toSeconds() + " s");
            }
            return null;
        }
        FabricPipe pipe = offered;
        String problem = answer == null || pipe == null ? null : take(answer, pipe);
        if (pipe != null && problem == null) {
            if (pipe.isHeard()) {
                frames.send(Frame.of(Frame.Kind.USE_FABRIC, ""));
                offered = null;
                return Outcome.onFabric(pipe);
            }
            problem = timedOut ? "nothing came back within " + PROOF.toSeconds() + " s" : pipe.linkFailure();
            if (problem == null) {
                return null;
            }
        }
        return giveUp(problem);
    }

    private void offer() throws IOException {
        frames.send(offered == null ? Frame.of(Frame.Kind.OFFER, "") : Frame.of(Frame.Kind.OFFER, offered));
        awaitsAnswer = true;
        waitFor(LIMIT);
    }

    /** Starts to prove a path, or returns why it cannot be used. */
    private @Nullable String take(Frame answer, FabricPipe pipe) {
        awaitsAnswer = false;
        if (answer.kind() == Frame.Kind.DECLINE) {
            return answer.text();
        }
        try {
            pipe.attach(answer);
        } catch (FabricException | IllegalArgumentException e) {
            return String.valueOf(e.getMessage());
        }
        pipe.announce();
        waitFor(PROOF);
        return null;
    }

    private @Nullable Outcome giveUp(@Nullable String problem) throws IOException {
        if (offered != null) {
            reasons.add("no " + name(offered.home.path) + ": " + problem);
            offered.close(true);
        }
        offered = nextPipe();
        if (offered != null) {
            offer();
            return null;
        }
        String reason = String.join("; ", reasons);
        frames.send(Frame.of(Frame.Kind.USE_SOCKET, reason));
        return Outcome.onSocket(socket, reason);
    }

    private void waitFor(Duration time) {
        if (timer != null) {
            timer.cancel();
        }
        timedOut = false;
        timer = loop.timers.after(time.toNanos(), () -> {
            timedOut = true;
            changed.run();
        });
    }

    @Override
    public void close() {
        if (timer != null) {
            timer.cancel();
        }
        if (offered != null) {
            offered.close(true);
        }
    }
}
