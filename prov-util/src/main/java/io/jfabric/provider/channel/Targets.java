package io.jfabric.provider.channel;

import io.jfabric.Errno;
import io.jfabric.core.Failure;
import io.jfabric.core.PeerState;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The channels that peers have opened to one endpoint, by peer. */
final class Targets {
    /** The most channels that wait to be admitted. One more pushes the oldest out. */
    static final int MAX_NEWCOMERS = 4096;

    private static final Failure CROWDED_OUT = new Failure(Errno.ECONNREFUSED, "too many new peers wait");

    private final SequencedSet<Target> newcomers = new LinkedHashSet<>();
    private final Map<PeerState, Target> byPeer = new HashMap<>();

    /** Adds a channel, and hears its greeting if that has come. */
    void add(Target newcomer) {
        newcomers.add(newcomer);
        hear(newcomer);
        if (newcomers.size() > MAX_NEWCOMERS) {
            newcomers.getFirst().end(CROWDED_OUT);
        }
    }

    private void hear(Target newcomer) {
        while (newcomers.contains(newcomer) && newcomer.run() > 0) {}
    }

    void admitted(Target target, PeerState peer) {
        newcomers.remove(target);
        byPeer.merge(peer, target, Target::later);
    }

    void ended(Target target, @Nullable PeerState peer) {
        newcomers.remove(target);
        byPeer.remove(peer, target);
    }

    /** Returns a peer's latest channel, after hearing every greeting that has arrived. */
    @Nullable
    Target find(PeerState peer) {
        List.copyOf(newcomers).forEach(this::hear);
        return byPeer.get(peer);
    }
}
