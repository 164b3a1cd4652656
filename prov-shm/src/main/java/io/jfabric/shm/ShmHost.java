package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failures;
import io.jfabric.core.Region;
import io.jfabric.core.TransportHost;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.receive.Receiver;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.spi.Setting;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a domain needs to reach the processes of its host, whether it is shm's own or another provider's. */
public final class ShmHost implements AutoCloseable {
    /** The settings that this reads. */
    public static final List<Setting<?>> SETTINGS = Stream.concat(
                    Stream.of(CreditAccount.CAP), ShmSettings.ALL.stream())
            .toList();

    /** The longest inject. */
    public static final int MAX_INJECT = CreditAccount.EAGER_LIMIT;

    /** The {@link Limit#PENDING_SENDS}. */
    public static final int MAX_PENDING = ShmLink.MAX_PENDING;

    /** The {@link Info#boundaries()}. */
    public static final List<Long> BOUNDARIES = List.of(
            (long) RingLayout.INLINE - AccessRecord.bodyOffset(1),
            (long) RingLayout.INLINE,
            (long) CreditAccount.BLOCK,
            (long) CreditAccount.EAGER_LIMIT,
            (long) Records.DEVICE_CHUNK,
            (long) RingWriter.NARROW_SPAN,
            (long) ShmLink.REQUESTS.dataSize(),
            Receiver.STEP);

    private final ShmSettings settings;
    private final RegionTable regions = new RegionTable();
    private final Consumer<Address> addressCheck;
    private @Nullable SocketLoop socketLoop;

    /** Makes a host for a domain whose addresses are those for which {@code addressCheck} does not throw. */
    public ShmHost(Info info, Consumer<Address> addressCheck) {
        settings = ShmSettings.read(info.settings());
        this.addressCheck = addressCheck;
    }

    /** Opens an endpoint's transport. */
    public ShmTransport open(TransportHost host, Address address) {
        return new ShmTransport(host, address, addressCheck, settings, socketLoop(), regions);
    }

    /** Returns the thread that the domain's endpoints share for their sockets, which starts with the first of them. */
    public synchronized SocketLoop socketLoop() {
        if (socketLoop == null) {
            socketLoop = new SocketLoop("jfabric-sockets");
        }
        return socketLoop;
    }

    /** Ends that thread. */
    @Override
    public synchronized void close() {
        if (socketLoop != null) {
            socketLoop.close();
        }
    }

    /** Allocates a region that the peers can map. */
    public Region allocate(Region.Owner domain, long byteSize) {
        try {
            return regions.allocate(domain, byteSize);
        } catch (OsException e) {
            throw Failures.cannot("allocate " + byteSize + " bytes", e);
        }
    }
}
