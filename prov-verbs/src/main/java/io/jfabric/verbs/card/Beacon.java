package io.jfabric.verbs.card;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Memory;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Mapping;
import io.jfabric.os.Window;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Resources;
import java.lang.foreign.MemorySegment;

/**
 * A word that peers may read, and the words into which this endpoint reads theirs. A card answers such a read by itself, and only
 * after all that was posted before it. The read so shows that the peer is there and has the earlier packets, even if its process is stopped.
 */
final class Beacon {
    private static final int DISCARDED = 1;

    private final MemorySegment words;
    private final Registration registration;

    /** Makes a beacon with a receipt for each of some requesters, which count from 1. */
    Beacon(ProtectionDomain domain, Resources resources, int requesters) {
        Mapping pages = Mapping.anonymous((DISCARDED + 1L + requesters) * Long.BYTES);
        resources.atClose(pages::close);
        words = pages.segment();
        words.set(JAVA_LONG, 0, 1);
        registration = domain.register(Memory.wrap(words), Abi.IBV_ACCESS_LOCAL_WRITE | Abi.IBV_ACCESS_REMOTE_READ);
        resources.atClose(registration::close);
    }

    long address() {
        return registration.address();
    }

    int remoteKey() {
        return (int) registration.remoteKey();
    }

    /** Describes the read of a peer's beacon into the receipt of a requester, or with 0 into none. */
    SendRequest describe(SendRequest read, Notice.Terms peer, int requester) {
        return read.local(address() + ((long) DISCARDED + requester) * Long.BYTES, Long.BYTES, registration.localKey())
                .remote(peer.beacon(), peer.beaconKey(), 0);
    }

    boolean hasReceipt(int requester) {
        return Window.getVolatile(address() + ((long) DISCARDED + requester) * Long.BYTES) != 0;
    }
}
