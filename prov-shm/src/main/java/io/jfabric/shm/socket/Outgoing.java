package io.jfabric.shm.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.layout.RegionView;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/** The sender's side of a link's socket. */
public final class Outgoing extends ShmConnection {

    /** The receiver's process id as seen from here, or 0. */
    int pid;

    private @Nullable ShmLink link;
    private @Nullable WakeWord ownWakeWord;
    private @Nullable Loans loans;
    private volatile @Nullable Doorbell doorbell;
    private int doorbellBit;

    Outgoing(Port port, UnixSocket socket) {
        super(port, socket, 1); // an access that is not mapped needs the receiver's help
    }

    /** Makes the link and sends it; returns {@code false} if the kernel wants that tried again later. */
    boolean greet(Address self) {
        try (Descriptor file = SharedMemory.create("jfabric-link", ShmLink.SIZE)) {
            link = new ShmLink(openWindow(file, ShmLink.SIZE).address());
            ownWakeWord = link.senderAsleep();
            loans = new Loans(link);
            long token = Linux.randomLong();
            return socket.send(new ControlMessage.Greeting(token, link.placeToken(token), self).encode(), file);
        }
    }

    @Override
    void handle(ControlMessage message, @Nullable Descriptor file) {
        switch (message) {
            case ControlMessage.Welcome(int bit) when doorbell == null -> welcome(bit, file);

            case ControlMessage.ShareGrant(RemoteRegion terms) -> regions.answer(map(terms, file));
            case ControlMessage.ShareDenial(long key) -> regions.answer(MappedRegions.Grant.denial(key));
            case ControlMessage.RegionRequest(long key) -> grantRegion(key);
            default -> throw new ProtocolViolation("a receiver has sent a control message out of turn");
        }
    }

    /** The receiver of a message may only read its region, and only if it is of this user. */
    private void grantRegion(long key) {
        ControlMessage answer = new ControlMessage.RegionGrant(key);
        boolean _ = (isOfThisUser && trySendReadOnly(answer, port.regions.fileOf(key))) || trySend(answer, null);
    }

    @Override
    void answerLoan() {
        if (loans().tryAnswer()) {
            wakeUp();
        }
    }

    private MappedRegions.Grant map(RemoteRegion terms, @Nullable Descriptor file) {
        try {
            if (file != null) {
                long size = RegionFile.size(Math.min(terms.byteSize(), RegionFile.MAX_REGION));
                Window window = openRegion(file, size, terms.allows(RemoteAccess.WRITE));
                return new MappedRegions.Grant(
                        terms.key(),
                        window,
                        terms.byteSize(),
                        new RegionView(window.address(), terms, link().closedWord(), port.mappedAccesses));
            }
        } catch (OsException e) {
            port.warn("cannot map a peer's region, so the peer must run the accesses to it: " + e.getMessage());
        }
        return MappedRegions.Grant.denial(terms.key());
    }

    private void welcome(int bit, @Nullable Descriptor file) {
        if (file != null) {
            doorbellBit = bit;
            doorbell = new Doorbell(openWindow(file, Doorbell.SIZE).address());
            link().promiseToRing();
        }
    }

    @Override
    WakeWord ownWakeWord() {
        return requireNonNull(ownWakeWord);
    }

    @Override
    @Nullable
    WakeWord peersWakeWord() {
        return link == null ? null : link.receiverAsleep();
    }

    @Override
    void onClose() {
        if (loans != null) {
            loans.close();
        }
    }

    @Override
    void onEnd() {
        link().setHungUp();
        port.post(new Port.Ended(this));
    }

    /** Returns the link. */
    public ShmLink link() {
        return requireNonNull(link);
    }

    /** Returns the link's loans. */
    public Loans loans() {
        return requireNonNull(loans);
    }

    /** Tells whether the receiver may map the regions that messages come from. */
    public boolean mayMapSources() {
        return isOfThisUser;
    }

    /** Tells a receiver that has parked the link to poll it again. */
    public void ring() {
        Doorbell bell = doorbell;
        if (bell != null && bell.ring(doorbellBit)) {
            wakeUp();
        }
    }

    @Override
    ControlMessage requestFor(long key) {
        return new ControlMessage.ShareRequest(key);
    }

    /** Reads the socket now, so that a refusal which has been sent is known. */
    public void catchUp() {
        read();
    }

    /** Why the receiver hung up before the greeting could be sent, if it said so. */
    @Nullable
    String partingWords() {
        try {
            UnixSocket.Received received = socket.receive(ControlMessage.MAX_BYTES);
            try (var _ = received == null ? null : received.file()) {
                return received != null
                                && !received.isHangUp()
                                && ControlMessage.decode(received.bytes())
                                        instanceof ControlMessage.Refusal(String reason)
                        ? reason
                        : null;
            }
        } catch (ProtocolViolation | OsException e) {
            return null;
        }
    }
}
