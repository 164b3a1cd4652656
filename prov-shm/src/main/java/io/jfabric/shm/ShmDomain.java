package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Options;
import io.jfabric.core.Region;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.TransportHost;
import io.jfabric.shm.socket.ShmAddresses;
import org.jspecify.annotations.Nullable;

/** A shm domain. */
final class ShmDomain implements TransportDomain {
    private final ShmHost shm;

    ShmDomain(Info info) {
        shm = new ShmHost(info, ShmAddresses::check);
    }

    @Override
    public Address resolve(ServiceName name) {
        return ShmAddresses.resolve(name);
    }

    @Override
    public void checkAddress(Address address) {
        ShmAddresses.check(address);
    }

    @Override
    public EndpointTransport openTransport(TransportHost host, @Nullable Address address, Options options) {
        return shm.open(host, address == null ? ShmAddresses.random() : address);
    }

    @Override
    public Region allocate(Region.Owner domain, long byteSize) {
        return shm.allocate(domain, byteSize);
    }

    @Override
    public void close() {
        shm.close();
    }
}
