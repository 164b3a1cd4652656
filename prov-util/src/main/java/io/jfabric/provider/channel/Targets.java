package io.jfabric.provider.channel;

import io.jfabric.Errno;
import io.jfabric.provider.Failure;
import io.jfabric.provider.PeerState;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The channels that peers have opened to one endpoint, by peer. */
final class Targets {
    private final Set<Target> newcomers = new LinkedHashSet<>();
    private final Map<PeerState, Target> byPeer = new HashMap<>();

    void add(Target newcomer) {
        newcomers.add(newcomer);
    }

    /** A peer connects again only after it has left its last channel, whose messages come first. */
    void admitted(Target target, PeerState peer) {
        newcomers.remove(target);
        Target older = byPeer.put(peer, target);
        if (older != null) {
            older.drain();
            older.end(new Failure(Errno.ECONNRESET, peer + " has started afresh"));
        }
    }

    void ended(Target target, @Nullable PeerState peer) {
        newcomers.remove(target);
        byPeer.remove(peer, target);
    }

    /** Returns a peer's channel, after hearing every greeting that has arrived. */
    @Nullable
    Target find(PeerState peer) {
        for (Target newcomer : List.copyOf(newcomers)) {
            while (newcomers.contains(newcomer) && newcomer.run() > 0) {}
        }
        return byPeer.get(peer);
    }
}
