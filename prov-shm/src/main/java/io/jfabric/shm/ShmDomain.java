package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.provider.Options;
import io.jfabric.provider.Region;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.domain.BaseDomain;
import io.jfabric.shm.socket.ShmAddresses;
import org.jspecify.annotations.Nullable;

/** A shm domain. */
final class ShmDomain extends BaseDomain {
    private final ShmHost shm;

    ShmDomain(Info info) {
        super(info);
        shm = new ShmHost(info, ShmAddresses::check);
    }

    @Override
    public Address resolve(ServiceName name) {
        return ShmAddresses.resolve(name);
    }

    @Override
    protected void checkAddress(Address address) {
        ShmAddresses.check(address);
    }

    @Override
    protected Transport openTransport(TransportHost host, @Nullable Address address, Options options) {
        return shm.open(host, address == null ? ShmAddresses.random() : address, socketLoop());
    }

    @Override
    protected Region allocateRegion(long byteSize) {
        return shm.allocate(this, byteSize);
    }
}
