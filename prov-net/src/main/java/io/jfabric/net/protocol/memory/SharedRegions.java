package io.jfabric.net.protocol.memory;

import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Region;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Linux;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The registrations through which peers' devices reach the regions that an endpoint has shared. */
public final class SharedRegions implements AutoCloseable {
    private final Device device;
    private final boolean usesRdma;
    private final Map<Region, List<Registration>> shared = new HashMap<>();

    /** Starts with none. Without RDMA, nothing is ever registered. */
    public SharedRegions(Device device, boolean usesRdma) {
        this.device = device;
        this.usesRdma = usesRdma;
    }

    /** See {@link EndpointTransport#termsFor}. */
    public RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        boolean reachable = usesRdma && (traits & Region.COUNTED) == 0;
        Registration registration = reachable && region.byteSize() > 0 && (region.isNative() || region.isDevice())
                ? device.register(region, access)
                : null;
        if (registration != null) {
            shared.computeIfAbsent(region, _ -> new ArrayList<>()).add(registration);
        }
        return RemoteRegion.of(
                device.address(),
                region.byteSize(),
                access,
                region.baseAddress(),
                registration == null ? 0 : registration.remoteKey(),
                Linux.randomLong(),
                (byte) (traits | (registration == null ? Region.UNREGISTERED : 0)));
    }

    /** Ends a region's registrations. */
    public void withdraw(Region region) {
        Objects.requireNonNullElse(shared.remove(region), List.<Registration>of())
                .forEach(Registration::close);
    }

    @Override
    public void close() {
        shared.values().forEach(registrations -> registrations.forEach(Registration::close));
    }
}
