package io.jfabric.net.device;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Nic;
import io.jfabric.ServiceName;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;

/** A way into a network, and so a domain of its provider. Finding one takes nothing that needs closing. */
public interface Card {
    /** What a device is opened with. Providers do not implement this. */
    interface Setup {
        /** Returns the address that the program wants the endpoint to have. A card that cannot take one must refuse it. */
        Optional<Address> address();

        /** Returns the settings that the program has given in code. */
        Map<String, String> settings();

        /** Makes the endpoint's waiters look again. Any thread may call this at any time, and it never blocks. */
        void wake();
    }

    /** One domain's use of a card. */
    interface Context extends AutoCloseable {
        /** Opens one endpoint's share of the card, or throws a {@link FabricException}. */
        Device open(Setup setup);

        /** Closes this context, after its devices. */
        @Override
        default void close() {}
    }

    /** Returns what this card can do. */
    Attributes attributes();

    /** Returns the address that goes with a name, or throws a {@link FabricException}. */
    default Address resolve(ServiceName name) {
        throw new FabricException(
                Errno.EINVAL,
                "fabric " + attributes().fabricName() + " has no names; exchange the endpoints' addresses instead");
    }

    /** Allocates memory on the card, which lasts as long as an arena, or throws a {@link FabricException}. */
    default MemorySegment allocate(long byteSize, Arena arena) {
        throw new FabricException(Errno.ENOSYS, attributes().domainName() + " has no such memory");
    }

    /** Says why other hosts could not reach an endpoint that is opened for some hints, if that is likely to be a surprise. */
    default Optional<String> whyUnreachable(Hints hints) {
        return Optional.empty();
    }

    /** Describes the hardware, if there is any, with its distance from what some hints name. */
    default Optional<Nic> nic(Hints hints) {
        return Optional.empty();
    }

    /** Throws a {@link FabricException} if an address of this fabric's format is malformed. */
    default void checkAddress(Address address) {}

    /** Opens the card for a domain, or throws a {@link FabricException}. */
    Context openContext(Info info);
}
