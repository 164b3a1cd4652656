package io.jfabric.shm.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Linux;
import io.jfabric.os.Membarrier;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.ring.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/** The sender's side of a link's socket. */
public final class Outgoing extends Connection {
    private @Nullable Link link;
    private volatile @Nullable Doorbell doorbell;
    private int doorbellBit;

    /** Enrols the process on first use, which is on the switchboard's thread since it takes milliseconds. */
    private static final class Enrolment {
        static final boolean DONE = Membarrier.enrol();
    }

    Outgoing(Port port, UnixSocket socket) {
        super(port, socket);
    }

    /** Makes the link and sends it; returns {@code false} if the kernel wants that tried again later. */
    boolean greet(Address self) {
        try (Descriptor file = SharedMemory.create("jfabric-link", Link.SIZE)) {
            link = new Link(openWindow(file, Link.SIZE));
            long token = Linux.randomLong();
            return socket.send(new ControlMessage.Greeting(token, link.placeToken(token), self).encode(), file);
        }
    }

    /** Reads the socket, on the switchboard's thread. */
    void serve() {
        boolean _ = Enrolment.DONE; // not under the port's monitor
        read();
    }

    @Override
    void handle(ControlMessage message, @Nullable Descriptor file) {
        switch (message) {
            case ControlMessage.Welcome(int bit) when doorbell == null -> welcome(bit, file);
            case ControlMessage.RegionRequest(long key) ->
                trySend(new ControlMessage.RegionGrant(key), port.regionFiles.apply(key));
            default -> throw new ProtocolViolation("a receiver has sent a control message out of turn");
        }
    }

    private void welcome(int bit, @Nullable Descriptor file) {
        if (file != null && Enrolment.DONE) {
            doorbellBit = bit;
            doorbell = new Doorbell(openWindow(file, Doorbell.SIZE));
            link().promiseToRing();
        }
    }

    @Override
    void onEnd() {
        port.post(new Port.Ended(this));
    }

    /** Returns the link. */
    public Link link() {
        return requireNonNull(link);
    }

    /** Tells a receiver that has parked the link to poll it again. */
    public void ring() {
        Doorbell bell = doorbell;
        if (bell != null) {
            bell.ring(doorbellBit);
        }
    }

    /** Reads the socket now, so that a refusal which has been sent is known. */
    public void catchUp() {
        read();
    }
}
