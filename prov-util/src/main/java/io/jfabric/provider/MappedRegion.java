package io.jfabric.provider;

import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.os.Window;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A peer's region that is mapped in a {@link Window} of this process, so that accesses need no help from the peer.
 *
 * <p>The peer sets one word before its endpoint closes, which an access must check first, and another before it frees
 * the region, which an access must check last. A late store then only hits pages that nobody else has.
 */
public final class MappedRegion {
    /** The address of the first byte, which is that of a page. */
    public final long address;

    private final RemoteRegion terms;
    private final long closedWord;
    private final long revokedWord;

    /** The caller's object that was last found to claim no more than the owner has granted. */
    private @Nullable RemoteRegion knownAs;

    /** Describes a mapping, which has been granted on some terms. */
    public MappedRegion(long address, RemoteRegion terms, long closedWord, long revokedWord) {
        this.address = address;
        this.terms = terms;
        this.closedWord = closedWord;
        this.revokedWord = revokedWord;
    }

    /** Returns what the owner has granted. */
    public RemoteRegion terms() {
        return terms;
    }

    @SuppressWarnings("ReferenceEquality") // a cache of the comparison in recognises
    public boolean isKnownAs(RemoteRegion claimed) {
        return knownAs == claimed;
    }

    public boolean recognises(RemoteRegion claimed) {
        if (!isKnownAs(claimed)
                && claimed.key() == terms.key()
                && claimed.owner().equals(terms.owner())
                && claimed.byteSize() == terms.byteSize()
                && claimed.baseAddress() == terms.baseAddress()
                && claimed.allows(RemoteAccess.READ) == terms.allows(RemoteAccess.READ)
                && claimed.allows(RemoteAccess.WRITE) == terms.allows(RemoteAccess.WRITE)) {
            knownAs = claimed;
        }
        return isKnownAs(claimed);
    }

    /** Stops all use, before the window is closed. */
    public void forget() {
        knownAs = null;
    }

    public boolean isOwnerOpen() {
        return Window.getAcquire(closedWord) == 0;
    }

    /** Tells whether the region has been closed, and so whether what was read so far may be wrong. */
    public boolean isRevoked() {
        VarHandle.acquireFence();
        return Window.get(revokedWord) != 0;
    }
}
