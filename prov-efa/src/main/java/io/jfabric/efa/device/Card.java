package io.jfabric.efa.device;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Nic;
import io.jfabric.ServiceName;
import io.jfabric.bufpool.Backing;
import io.jfabric.core.Options;
import io.jfabric.os.SocketLoop;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way into a network. Finding one takes nothing that needs closing. */
public interface Card {
    /**
     * What a device is opened with.
     *
     * @param address the address to take, or {@code null} for a new one
     * @param backing where packet buffers come from
     * @param options the endpoint's
     * @param wake makes the endpoint's waiters look again; any thread may run it
     */
    record Setup(
            @Nullable Address address,
            Map<String, String> settings,
            Backing backing,
            Options options,
            SocketLoop socketLoop,
            Runnable wake) {}

    /** One domain's use of a card. */
    interface Context extends AutoCloseable {
        /** Opens one endpoint's share of the card. */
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

    /** Returns the clock of this card's devices. */
    default Clock clock(SocketLoop socketLoop) {
        return new Clock.Real(socketLoop);
    }

    /** Opens the card for a domain, or throws a {@link FabricException}. */
    Context openContext(Info info);
}
