package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.os.OsException;
import io.jfabric.provider.domain.BaseDomain;
import io.jfabric.provider.endpoint.Options;
import io.jfabric.provider.operation.Failure;
import io.jfabric.provider.region.Region;
import io.jfabric.provider.transport.Transport;
import io.jfabric.provider.transport.TransportHost;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.socket.ShmAddresses;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.shm.socket.Switchboard;
import org.jspecify.annotations.Nullable;

/** A shm domain: its regions, and the thread that its endpoints share, which starts with the first of them. */
final class ShmDomain extends BaseDomain {
    private final ShmSettings settings;
    private final RegionTable regions = new RegionTable();
    private @Nullable Switchboard switchboard;

    ShmDomain(Info info) {
        super(info);
        settings = ShmSettings.read(info.settings());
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
        try {
            if (switchboard == null) {
                switchboard = new Switchboard();
            }
            return new ShmTransport(
                    host, address == null ? ShmAddresses.random() : address, settings, switchboard, regions);
        } catch (OsException e) {
            throw Failure.ofSystem("open an endpoint", e.errno(), e.getMessage())
                    .toException(e);
        }
    }

    @Override
    protected Region allocateRegion(long byteSize) {
        try {
            return regions.allocate(this, byteSize);
        } catch (OsException e) {
            throw Failure.ofSystem("allocate " + byteSize + " bytes", e.errno(), e.getMessage())
                    .toException(e);
        }
    }

    @Override
    protected void release() {
        if (switchboard != null) {
            switchboard.close();
        }
    }
}
