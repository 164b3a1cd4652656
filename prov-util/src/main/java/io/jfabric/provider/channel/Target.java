package io.jfabric.provider.channel;

import static io.jfabric.provider.channel.ProtocolViolation.refuseIf;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.core.Failure;
import io.jfabric.core.PeerState;
import io.jfabric.core.TransportHost;
import java.lang.foreign.ValueLayout;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** The end of a channel that a peer has opened. It checks the peer's greeting, and then serves its requests. */
final class Target extends Link {
    /** The most rounds of a {@link #drain}, which must end even if the peer goes on sending. */
    private static final int DRAIN_ROUNDS = 1024;

    /** What there is once the peer has been admitted. */
    private record Contact(PeerState peer, MessageReceiver messages, AccessServer accesses) {}

    private final TransportHost host;
    private final Address own;
    private final Targets targets;
    private @Nullable Contact contact;
    private boolean draining;
    private boolean owesAck;
    private long channelNumber;

    /** The peer's earlier channel, whose messages come before this one's. */
    private @Nullable Target older;

    Target(FramedChannel frames, Scheduler scheduler, TransportHost host, Address own, Targets targets) {
        super(frames, scheduler);
        this.host = host;
        this.own = own;
        this.targets = targets;
    }

    /** Returns the later of two channels of one peer, with the other behind it. */
    static Target later(Target first, Target second) {
        Target later = first.channelNumber > second.channelNumber ? first : second;
        Target earlier = later.equals(first) ? second : first;
        later.older = later.older == null ? earlier : later(later.older, earlier);
        return later;
    }

    /** Takes all that has arrived, even if the completion queue is full. */
    void drain() {
        draining = true;
        try {
            for (int round = 0; round < DRAIN_ROUNDS && run() > 0; round++) {}
        } finally {
            draining = false;
        }
    }

    /** A request is taken only when all earlier answers have been written, and there is room for its own. */
    @Override
    int exchange() {
        Contact current = contact;
        if (current == null) {
            Frame hello = frames.next();
            return hello != null && tryAdmit(hello) ? 1 : 0;
        }
        if (older != null) { // a peer connects again only after it has left that
            older.drain();
            older.end(new Failure(Errno.ECONNRESET, current.peer() + " has started afresh"));
            older = null;
        }
        int work = 0;
        for (; frames.hasRoom(); work++) {
            if (current.messages().answer() || current.accesses().answer()) {
                continue;
            }
            Frame request = frames.next();
            if (request == null) {
                break;
            }
            if (!draining && host.isReceiveQueueFull()) {
                schedule(); // no event will tell of the queue's room
                break;
            }
            serve(current, request);
            owesAck |= request.type() == Frame.EAGER && request.stamp() == 0;
            frames.consume();
        }
        if (owesAck && frames.hasRoom()) {
            frames.begin(Frame.ACK, 0, 0).size(frames.consumed());
            frames.commit();
            owesAck = false;
        }
        return work + frames.flush();
    }

    private static void serve(Contact contact, Frame request) {
        switch (request.type()) {
            case Frame.EAGER -> contact.messages().eager(request);
            case Frame.READY_TO_SEND -> contact.messages().readyToSend(request);
            case Frame.MESSAGE_DATA -> contact.messages().data(request);
            case Frame.ACCESS -> contact.accesses().begin(request);
            case Frame.ACCESS_DATA -> contact.accesses().data(request);
            case Frame.ABORT -> {
                if (!contact.accesses().abort(request.stamp())) {
                    contact.messages().abort(request.stamp());
                }
            }
            default -> throw ProtocolViolation.of("it sends a request of type " + request.type());
        }
    }

    private boolean tryAdmit(Frame hello) {
        refuseIf(hello.type() != Frame.HELLO, "it does not begin with a greeting");
        refuseIf(hello.data() != Frame.VERSION, "it speaks another version of the protocol");
        refuseIf(hello.size() < 0 || hello.size() > hello.length(), "its greeting is cut short");
        Address sender = addressIn(hello, 0, hello.size());
        Address dialled = addressIn(hello, hello.size(), hello.length() - hello.size());
        refuseIf(
                !dialled.equals(own) || !MessageDigest.isEqual(own.secret(), dialled.secret()),
                "it means another endpoint, or does not know the secret");
        if (!host.admits(sender)) {
            schedule();
            return false;
        }
        try {
            if (!frames.hasRoom()) {
                frames.widen();
            }
        } catch (OutOfMemoryError e) {
            schedule(); // the peer waits, as it does for admission
            return false;
        }
        channelNumber = hello.stamp();
        PeerState peer = host.peerAt(sender);
        contact = new Contact(
                peer, new MessageReceiver(this, host, peer), new AccessServer(frames, host.newServedAccess(), peer));
        peer.hold();
        host.contactMade(peer);
        frames.consume();
        targets.admitted(this, peer);
        return true;
    }

    private Address addressIn(Frame hello, long offset, long length) {
        Address address;
        try {
            address = Address.fromBytes(
                    hello.bytes.asSlice(hello.payload() + offset, length).toArray(ValueLayout.JAVA_BYTE));
        } catch (IllegalArgumentException e) {
            throw ProtocolViolation.of("its greeting has no address");
        }
        refuseIf(!address.format().equals(own.format()), "its greeting has another provider's address");
        return address;
    }

    @Override
    void ended(Failure failure) {
        Contact last = contact;
        targets.ended(this, last == null ? null : last.peer());
        if (last != null) {
            last.messages().close(failure);
            last.accesses().close();
            host.contactEnded(last.peer(), failure);
            last.peer().release();
        }
    }

    @Override
    String peerName() {
        return contact == null ? "a new peer" : contact.peer().toString();
    }
}
