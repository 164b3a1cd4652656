package io.jfabric.shm;

import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import io.jfabric.Progress;
import io.jfabric.Threading;
import io.jfabric.core.OneSided;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.discovery.HintMatcher;
import io.jfabric.core.domain.DefaultDomain;
import io.jfabric.os.Linux;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.shm.socket.ShmAddresses;
import io.jfabric.spi.Provider;
import io.jfabric.spi.Setting;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** The shm provider's attributes. */
public final class ShmProvider implements Provider {
    private static final String NAME = "shm";
    private static final int INJECT_SIZE = 4096;

    private final Info offer = Info.builder(this, NAME, NAME)
            .capabilities(EnumSet.complementOf(EnumSet.of(Capability.REMOTE_COMM)))
            .ordering(EnumSet.complementOf(EnumSet.of(Ordering.READ_AFTER_SEND, Ordering.WRITE_AFTER_SEND)))
            .boundaries(ShmDomain.BOUNDARIES)
            .threading(Threading.SAFE)
            .progress(Progress.AUTO)
            .limit(Limit.MESSAGE_SIZE, Long.MAX_VALUE)
            .limit(Limit.INJECT_SIZE, INJECT_SIZE)
            .limit(Limit.TAGGED_INJECT_SIZE, INJECT_SIZE)
            .limit(Limit.RMA_INJECT_SIZE, INJECT_SIZE)
            .limit(Limit.ATOMIC_INJECT_SIZE, OneSided.MAX_ATOMIC_BYTES)
            .limit(Limit.ATOMIC_SIZE, OneSided.MAX_ATOMIC_BYTES)
            .limit(Limit.REMOTE_IOV_COUNT, OneSided.MAX_RANGES)
            .limit(Limit.IOV_COUNT, RendezvousPayload.MAX_SOURCES)
            .limit(Limit.DATA_SIZE, Long.BYTES)
            .limit(Limit.PENDING_RECEIVES, TransportDomain.PENDING_RECEIVES)
            .build();

    /** Makes the provider, for the service loader. */
    public ShmProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<Setting<?>> settings() {
        return ShmDomain.SETTINGS;
    }

    @Override
    public List<Info> getInfo(Hints hints) {
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new FabricException(Errno.ENOSYS, obstacle.get());
        }
        Info sized = offer.toBuilder()
                .limit(Limit.PENDING_SENDS, ShmDomain.pendingSends(hints, ShmDomain.PENDING_SENDS))
                .build();
        return List.of(HintMatcher.match(sized, hints, ShmAddresses::resolve));
    }

    @Override
    public Domain open(Info info) {
        return new DefaultDomain(info, new ShmDomain(info, ShmAddresses::check));
    }
}
