package io.jfabric.core;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.ServiceName;
import io.jfabric.core.discovery.HintMatcher;
import io.jfabric.core.domain.DefaultDomain;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a provider adds to a domain: its addresses, its transports and its memory. */
public interface TransportDomain {
    /** The {@link Limit#PENDING_RECEIVES} that providers offer. */
    int PENDING_RECEIVES = 1 << 20;

    /**
     * Returns the part of an offer that the hints ask for. The offer has every capability, and the highest levels of
     * threading and progress, that the provider can give.
     *
     * @param resolver turns the hints' source and destination into addresses
     * @throws FabricException with {@link Errno#ENODATA} and every reason, if the offer falls short
     */
    static Info match(Info offer, Hints hints, Function<ServiceName, Address> resolver) {
        return HintMatcher.match(offer, hints, resolver);
    }

    /** Opens a domain whose endpoints move their bytes with a provider's transports. */
    static Domain open(Info info, TransportDomain transports) {
        return new DefaultDomain(info, transports);
    }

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
