package io.jfabric.core;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Limit;
import io.jfabric.ServiceName;
import org.jspecify.annotations.Nullable;

/** What a provider adds to a domain: its addresses, its transports and its memory. */
public interface TransportDomain {
    /** The {@link Limit#PENDING_RECEIVES} that providers offer. */
    int PENDING_RECEIVES = 1 << 20;

    /** See {@link Domain#resolve}. */
    Address resolve(ServiceName name);

    /** Throws a {@link FabricException} if an address is not one that this provider can reach or take. */
    void checkAddress(Address address);

    /** Opens the transport of a new endpoint, at an address or at a new one. */
    EndpointTransport openTransport(TransportHost host, @Nullable Address address, Options options);

    /** Returns the options that this provider's endpoints have, at their defaults. */
    default Options options() {
        return Options.COMMON;
    }

    /** Allocates the memory for {@link Domain#allocate}. */
    Region allocate(Region.Owner domain, long byteSize);

    /** Allocates memory on the network card, or throws a {@link FabricException} that says why not. */
    default Region allocateOnNic(Region.Owner domain, long byteSize) {
        throw new FabricException(Errno.ENOSYS, "the provider has no such memory");
    }

    /** Frees what the provider holds. It is called once, after the domain's children have been closed. */
    default void close() {}
}
