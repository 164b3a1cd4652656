package io.jfabric.runtime.stripe;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Peer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A peer on all rails. Once it is lost on one, it is lost for good, since the two sides may then disagree on which stripes are owed. */
final class StripedPeer {
    final List<Peer> onRails;

    /** Why it is lost, if it is. */
    @Nullable
    FabricException loss;

    /** Whether no more heads will come, since the first rail has had the last or has been disconnected. */
    boolean isSilent;

    StripedPeer(List<Peer> onRails) {
        this.onRails = onRails;
    }

    /** Keeps the first cause. */
    void lose(Errno errno, String message) {
        if (loss == null) {
            loss = new FabricException(errno, message);
        }
    }
}
