package io.jfabric.shm.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.os.Descriptor;
import io.jfabric.os.UnixSocket;
import io.jfabric.provider.OneSided;
import io.jfabric.provider.TransportHost;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.region.SharedRegion;
import io.jfabric.shm.ring.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/** The receiver's side of a link's socket. The endpoint hears of it once the greeting has come. */
public final class Incoming extends Connection {

    private final int pid;
    private final int doorbellBit;

    private ControlMessage.@Nullable Greeting greeting;
    private @Nullable Link link;
    private @Nullable WakeWord ownWakeWord;
    private volatile long largestMapped = -1;

    Incoming(Port port, UnixSocket socket, int pid, int doorbellBit) {
        super(port, socket);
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
                link = new Link(openWindow(file, Link.SIZE, Link.SIZE).address());
                ownWakeWord = link.receiverAsleep();
                port.ungreeted.remove(this);
                greeting = first;
                port.post(new Port.Arrived(this));
                trySend(
                        new ControlMessage.Welcome(doorbellBit),
                        port.doorbellFile); // without it, the link stays polled
            }

            case ControlMessage.ShareRequest(long key) when greeting != null -> share(key);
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
                || !trySend(new ControlMessage.ShareGrant(share.terms()), region.file())) {
            trySend(new ControlMessage.ShareDenial(key), null);
        }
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
    public Link link() {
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
