package io.jfabric.shm.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.core.OneSided;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import io.jfabric.os.UnixSocket;
import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.region.SharedRegion;
import io.jfabric.shm.ring.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/** The receiver's side of a link's socket. The endpoint hears of it once the greeting has come. */
public final class Incoming extends ShmConnection {

    /** Regions that are used in turn would else all miss. */
    private static final int MISSES_PER_REPLACEMENT = 64;

    private final int pid;
    private final int doorbellBit;

    private ControlMessage.@Nullable Greeting greeting;
    private @Nullable ShmLink link;
    private @Nullable WakeWord ownWakeWord;
    private volatile long largestMapped = -1;

    Incoming(Port port, UnixSocket socket, int pid, int doorbellBit) {
        super(port, socket, MISSES_PER_REPLACEMENT);
        this.pid = pid;
        this.doorbellBit = doorbellBit;
    }

    @Override
    void handle(ControlMessage message, @Nullable Descriptor file) {
        switch (message) {
            case ControlMessage.Greeting first
            when greeting == null -> {
                try {
                    port.addressCheck.accept(first.sender());
                } catch (FabricException e) {
                    throw new ProtocolViolation("the greeting has no valid address: " + e.getMessage());
                }
                link = new ShmLink(openWindow(file, ShmLink.SIZE).address());
                ownWakeWord = link.receiverAsleep();
                port.ungreeted.remove(this);
                greeting = first;
                port.post(new Port.Arrived(this));
                trySend(
                        new ControlMessage.Welcome(doorbellBit),
                        port.doorbellFile); // without it, the link stays polled
            }

            case ControlMessage.ShareRequest(long key) when greeting != null -> share(key);
            case ControlMessage.RegionGrant(long key) when greeting != null -> keepRegion(key, file);
            default -> throw new ProtocolViolation("a sender has sent a control message out of turn");
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the port's monitor
    private void share(long key) {
        TransportHost.Share share = port.host.findMappable(key);
        largestMapped =
                Math.max(largestMapped, share == null ? -1 : share.terms().byteSize()); // before the sender can know
        if (share == null
                || !(share.region() instanceof SharedRegion region)
                || !tryGrant(share.terms(), region.file())) {
            trySend(new ControlMessage.ShareDenial(key), null);
        }
    }

    /** A mapping that can be written can also be read, which another user must have been allowed. */
    private boolean tryGrant(RemoteRegion terms, Descriptor file) {
        ControlMessage grant = new ControlMessage.ShareGrant(terms);
        return terms.allows(RemoteAccess.WRITE)
                ? (isOfThisUser || terms.allows(RemoteAccess.READ)) && trySend(grant, file)
                : trySendReadOnly(grant, file);
    }

    private void keepRegion(long key, @Nullable Descriptor file) {
        MappedRegions.Grant grant = MappedRegions.Grant.denial(key);
        try {
            if (file != null) {
                long size = Math.min(checkedSize(file, RegionFile.dataOffset()), RegionFile.MAX_REGION);
                grant = new MappedRegions.Grant(
                        key, openRegion(file, size, false), size - RegionFile.dataOffset(), null);
            }
        } catch (OsException e) {
            port.warn("cannot map a peer's region, so its messages take a slower path: " + e.getMessage());
        }
        regions.answer(grant);
    }

    @Override
    ControlMessage requestFor(long key) {
        return new ControlMessage.RegionRequest(key);
    }

    /** Has the sender's socket thread answer the link's {@link LoanWord}, and tells whether it has been told to. */
    public boolean remindOfLoan() {
        return socket.sendBlanks(ControlMessage.QUESTION_BYTES);
    }

    @Override
    WakeWord ownWakeWord() {
        return requireNonNull(ownWakeWord);
    }

    @Override
    @Nullable
    WakeWord peersWakeWord() {
        return link == null ? null : link.senderAsleep();
    }

    @Override
    void onEnd() {
        if (greeting == null) {
            close();
        } else {
            port.post(new Port.Ended(this));
        }
    }

    /** Tells whether the sender could have written so many bytes to the regions that it has been let map. */
    public boolean couldHaveWritten(long byteCount) {
        return byteCount >= 0 && largestMapped >= 0 && byteCount / OneSided.MAX_RANGES <= largestMapped;
    }

    /** Returns the link. */
    public ShmLink link() {
        return requireNonNull(link);
    }

    /** Returns the sender's address. */
    public Address sender() {
        return requireNonNull(greeting).sender();
    }

    /** Returns the sender's process id as seen from here, or 0 if it is in a namespace that cannot be seen. */
    public int pid() {
        return pid;
    }

    /** Returns the word that the sender holds at {@link #tokenAddress()} for as long as the link lasts. */
    public long token() {
        return requireNonNull(greeting).token();
    }

    /** Returns an address in the sender's process. */
    public long tokenAddress() {
        return requireNonNull(greeting).tokenAddress();
    }

    /** Returns this link's bit of the doorbell. */
    public int doorbellBit() {
        return doorbellBit;
    }
}
