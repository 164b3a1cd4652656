package io.jfabric.efa.interop;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.core.Region;
import io.jfabric.efa.card.EfaCard;
import io.jfabric.net.builtin.Identity;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/** Converts addresses and regions to and from the forms of C libfabric's efa provider. */
public final class Libfabric {
    /** The name of the one fabric on which C libfabric can be reached. */
    public static final String FABRIC = EfaCard.FABRIC;

    /** The length of a raw address ({@code fi_getname}). */
    public static final int ADDRESS_BYTES = 32;

    // A raw address is the GID, the queue pair's number, 2 bytes of padding, the connection id and 8 reserved bytes.
    private static final int BEFORE_PADDING = 18;
    private static final int CONNECTION_ID = 20;

    private Libfabric() {}

    /** Returns the address of a C endpoint, from what {@code fi_getname} gave it. */
    public static Address address(byte[] raw) {
        if (raw.length != ADDRESS_BYTES) {
            throw new IllegalArgumentException("a raw efa address has " + ADDRESS_BYTES + " bytes, not " + raw.length);
        }
        return Address.of(
                EfaCard.FABRIC,
                ByteBuffer.allocate(Identity.BYTES)
                        .put(raw, 0, BEFORE_PADDING)
                        .put(raw, CONNECTION_ID, Integer.BYTES)
                        .array());
    }

    /** Returns an address in the form that {@code fi_av_insert} takes. */
    public static byte[] rawAddress(Address address) {
        byte[] identity = address.identity();
        if (!address.format().equals(EfaCard.FABRIC) || identity.length != Identity.BYTES) {
            throw new IllegalArgumentException(address + " is not on the fabric efa, so C libfabric cannot reach it");
        }
        if (EfaCard.sharesQueuePair(address)) {
            throw new IllegalArgumentException(address
                    + " shares its queue pair, so C libfabric cannot reach it; turn FI_EFA_SHARE_QUEUE_PAIRS off");
        }
        return ByteBuffer.allocate(ADDRESS_BYTES)
                .put(identity, 0, BEFORE_PADDING)
                .put(CONNECTION_ID, identity, BEFORE_PADDING, Integer.BYTES)
                .array();
    }

    /** Returns a C endpoint's region, from its virtual address and its {@code fi_mr_key}. */
    public static RemoteRegion region(Address owner, long address, long byteSize, long key, RemoteAccess... access) {
        return RemoteRegion.of(owner, byteSize, Set.copyOf(List.of(access)), address, key, key, (byte) 0);
    }

    /**
     * Returns the key that a C peer gives for a region, whose address is {@link RemoteRegion#baseAddress()}. Where the
     * cards have RDMA, C always uses it, so the region must be native memory whose accesses are not counted.
     */
    public static long key(RemoteRegion region) {
        return (region.traits() & Region.UNREGISTERED) != 0 ? region.key() : region.deviceKey();
    }
}
