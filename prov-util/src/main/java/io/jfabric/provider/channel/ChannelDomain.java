package io.jfabric.provider.channel;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Ordering;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.Threading;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.OneSided;
import io.jfabric.core.Options;
import io.jfabric.core.Region;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Linux;
import io.jfabric.spi.Provider;
import io.jfabric.transport.Transport;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The attributes, addresses and memory of a provider whose bytes go over channels. */
public final class ChannelDomain implements TransportDomain {
    /** Opens a provider's transport for one endpoint. */
    public interface Opener {
        /** See {@link io.jfabric.transport.TransportProvider}. */
        Transport open(Transport.Listener listener) throws IOException;
    }

    /** The most operations that an endpoint has pending with one peer. */
    static final int MAX_PENDING = 16_384;

    private static final int INJECT_SIZE = 4096;
    private static final int IOV_COUNT = 4;

    /** Memory that this domain has allocated. */
    private static final class Allocation extends Region {
        private final Arena arena;

        Allocation(Owner domain, Arena arena, MemorySegment words, long byteSize) {
            super(domain, Memory.wrap(words.asSlice(0, byteSize)), words);
            this.arena = arena;
        }

        @Override
        protected void free() {
            arena.close();
        }
    }

    private final String name;
    private final Opener opener;

    private ChannelDomain(String name, Opener opener) {
        this.name = name;
        this.opener = opener;
    }

    /** Returns the part of such a provider's offer that the hints ask for, or throws the reasons why there is none. */
    public static Info match(Provider provider, boolean reachesOtherHosts, Hints hints) {
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new FabricException(Errno.ENOSYS, obstacle.get());
        }
        Set<Capability> capabilities = EnumSet.complementOf(EnumSet.of(Capability.HMEM));
        if (!reachesOtherHosts) {
            capabilities.remove(Capability.REMOTE_COMM);
        }
        Info offer = Info.builder(provider, provider.name(), provider.name())
                .capabilities(capabilities)
                .ordering(EnumSet.complementOf(EnumSet.of(Ordering.READ_AFTER_SEND, Ordering.WRITE_AFTER_SEND)))
                .boundaries(List.of((long) CreditAccount.EAGER_LIMIT, (long) Frame.MAX_PAYLOAD))
                .threading(Threading.SAFE)
                .progress(Progress.AUTO)
                .limit(Limit.MESSAGE_SIZE, Long.MAX_VALUE)
                .limit(Limit.INJECT_SIZE, INJECT_SIZE)
                .limit(Limit.TAGGED_INJECT_SIZE, INJECT_SIZE)
                .limit(Limit.RMA_INJECT_SIZE, INJECT_SIZE)
                .limit(Limit.ATOMIC_INJECT_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.ATOMIC_SIZE, OneSided.MAX_ATOMIC_BYTES)
                .limit(Limit.REMOTE_IOV_COUNT, OneSided.MAX_RANGES)
                .limit(Limit.IOV_COUNT, IOV_COUNT)
                .limit(Limit.DATA_SIZE, Long.BYTES)
                .limit(Limit.PENDING_SENDS, MAX_PENDING)
                .limit(Limit.PENDING_RECEIVES, PENDING_RECEIVES)
                .build();
        return TransportDomain.match(offer, hints, _ -> {
            throw new FabricException(Errno.ENODATA, "it has no service names");
        });
    }

    /** Opens a domain. */
    public static Domain open(Info info, Opener opener) {
        return TransportDomain.open(info, new ChannelDomain(info.providerName(), opener));
    }

    @Override
    public Address resolve(ServiceName service) {
        throw new FabricException(Errno.ENOSYS, name + " has no service names; pass the endpoint's address instead");
    }

    @Override
    public void checkAddress(Address address) {
        if (!address.format().equals(name)) {
            throw new FabricException(Errno.EINVAL, address + " is not an address of the provider " + name);
        }
    }

    @Override
    public io.jfabric.core.EndpointTransport openTransport(
            TransportHost host, @Nullable Address address, Options options) {
        if (address != null) {
            throw new FabricException(Errno.ENOSYS, name + " chooses the addresses of its endpoints itself");
        }
        Scheduler scheduler = new Scheduler(host::wake);
        ChannelTransport transport;
        try {
            transport = new ChannelTransport(opener.open(scheduler), scheduler, host);
        } catch (IOException e) {
            throw new FabricException(Errno.EOTHER, "cannot open an endpoint of " + name + ": " + e, e);
        }
        if (!transport.address().format().equals(name)) {
            transport.close();
            throw new IllegalStateException("the format of the transport's address, " + transport.address()
                    + ", is not the provider's name, " + name);
        }
        return transport;
    }

    @SuppressWarnings("MustBeClosedChecker") // the region closes it
    @Override
    public Region allocate(Region.Owner domain, long byteSize) {
        Arena arena = Arena.ofShared();
        try {
            long words = Math.ceilDiv(byteSize, Long.BYTES);
            return new Allocation(
                    domain, arena, arena.allocate(Math.multiplyExact(words, Long.BYTES), Linux.pageSize()), byteSize);
        } catch (OutOfMemoryError | ArithmeticException e) {
            arena.close();
            throw new FabricException(Errno.ENOMEM, "cannot allocate " + byteSize + " bytes", e);
        }
    }
}
