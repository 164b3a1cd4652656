package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.ServiceName;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failures;
import io.jfabric.core.Options;
import io.jfabric.core.Region;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Initialisers;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.receive.Receiver;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.ShmAddresses;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.spi.Setting;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A shm domain, or the part of another provider's domain that reaches the processes of its host. */
public final class ShmDomain implements TransportDomain {
    /** The settings that this reads. */
    public static final List<Setting<?>> SETTINGS = Stream.concat(
                    Stream.of(CreditAccount.CAP), ShmSettings.ALL.stream())
            .toList();

    /** The longest inject. */
    public static final int MAX_INJECT = CreditAccount.EAGER_LIMIT;

    /** The {@link Limit#PENDING_SENDS}, unless the hints ask for more. */
    public static final int PENDING_SENDS = 1 << 14;

    /** The most that they can get. */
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

    private static final Initialisers CLASSES = new Initialisers(ShmDomain.class, """
            layout.LoanWord$Answer layout.RegionFile layout.ShmLink layout.WakeWord$Answer receive.AccessServer$State
            receive.Fetcher$1 receive.PollSet receive.Puller receive.ReplyWriter receive.SenderMemory$Access
            send.AccessWriter send.DirectPath$Outcome send.Receipts send.RendezvousSender send.ShmRoute socket.Loans socket.Port socket.ShmAddresses
            socket.ShmSettings
            """);

    private final ShmSettings settings;
    private final RegionTable regions = new RegionTable();
    private final Consumer<Address> addressCheck;
    private final SocketLoop socketLoop = new SocketLoop("jfabric-sockets");

    /** Makes a host for a domain whose addresses are those for which {@code addressCheck} does not throw. */
    public ShmDomain(Info info, Consumer<Address> addressCheck) {
        CLASSES.run();
        settings = ShmSettings.read(info.settings());
        this.addressCheck = addressCheck;
    }

    @Override
    public Address resolve(ServiceName name) {
        return ShmAddresses.resolve(name);
    }

    @Override
    public void checkAddress(Address address) {
        addressCheck.accept(address);
    }

    @Override
    public ShmTransport openTransport(TransportHost host, @Nullable Address address, Options options) {
        return new ShmTransport(
                host, address == null ? ShmAddresses.random() : address, addressCheck, settings, socketLoop, regions);
    }

    /** Returns the {@link Limit#PENDING_SENDS} for some hints, given the usual one. */
    public static long pendingSends(Hints hints, long usual) {
        return Math.clamp(hints.minimum(Limit.PENDING_SENDS), usual, MAX_PENDING);
    }

    /** Returns the thread that the domain's endpoints share for their sockets. */
    public SocketLoop socketLoop() {
        return socketLoop;
    }

    @Override
    public void close() {
        socketLoop.close();
    }

    @Override
    public Region allocate(Region.Owner domain, long byteSize) {
        try {
            return regions.allocate(domain, byteSize);
        } catch (OsException e) {
            throw Failures.cannot("allocate " + byteSize + " bytes", e);
        }
    }
}
