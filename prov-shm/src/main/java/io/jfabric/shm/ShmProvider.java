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
import io.jfabric.os.Linux;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.discovery.HintMatcher;
import io.jfabric.provider.domain.BaseDomain;
import io.jfabric.shm.layout.AnnouncePayload;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.socket.ShmAddresses;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.spi.Provider;
import io.jfabric.spi.Setting;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The shm provider's attributes. */
public final class ShmProvider implements Provider {
    private static final String NAME = "shm";

    private final Info offer = Info.builder(this, NAME, NAME)
            .capabilities(EnumSet.of(
                    Capability.MSG,
                    Capability.TAGGED,
                    Capability.SEND,
                    Capability.RECV,
                    Capability.DIRECTED_RECV,
                    Capability.HMEM,
                    Capability.SOURCE,
                    Capability.LOCAL_COMM))
            .ordering(EnumSet.of(Ordering.SEND_AFTER_SEND))
            .threading(Threading.SAFE)
            .progress(Progress.MANUAL)
            .limit(Limit.MESSAGE_SIZE, Long.MAX_VALUE)
            .limit(Limit.INJECT_SIZE, 4096)
            .limit(Limit.IOV_COUNT, AnnouncePayload.MAX_SOURCES)
            .limit(Limit.DATA_SIZE, Long.BYTES)
            .limit(Limit.PENDING_SENDS, Link.MAX_PENDING)
            .limit(Limit.PENDING_RECEIVES, BaseDomain.PENDING_RECEIVES)
            .build();

    /** Makes the provider, for the service loader. */
    public ShmProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<Setting<?>> settings() {
        return Stream.concat(Stream.of(CreditBudget.CAP), ShmSettings.ALL.stream())
                .toList();
    }

    @Override
    public List<Info> getInfo(Hints hints) {
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new FabricException(Errno.ENOSYS, obstacle.get());
        }
        return List.of(HintMatcher.match(offer, hints, ShmAddresses::resolve));
    }

    @Override
    public Domain open(Info info) {
        return new ShmDomain(info);
    }
}
