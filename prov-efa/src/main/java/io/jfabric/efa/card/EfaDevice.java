package io.jfabric.efa.card;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.ReceiveQueue;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One endpoint's use of a card. */
final class EfaDevice implements Device, DeviceExtras {
    private final EfaCard card;
    private final ProtectionDomain domain;
    private final Destinations destinations;
    private final Seat seat;
    private final Runnable leave;
    private final Address address;
    private final ReceiveQueue receives;
    private final SendQueue sends;
    private final PacketOrigin sender;
    private final LastWords lastWords;
    private final Completions.Entry[] batch = Completions.newBatch();
    private final Queue<WorkRequest> rejected = new LinkedQueue<>();
    private int rejection;

    // The part of the batch that is still to be handled, which outlasts a poll only if the listener throws.
    private int next;
    private int count;

    EfaDevice(EfaCard card, ProtectionDomain domain, Destinations destinations, Seat seat, Runnable leave) {
        this.card = card;
        this.domain = domain;
        this.destinations = destinations;
        this.seat = seat;
        this.leave = leave;
        address = Address.of(EfaCard.FABRIC, seat.identity().toBytes());
        receives = seat.queuePair().receives;
        sends = seat.sends();
        sender = new PacketOrigin(destinations, receives);
        lastWords = new LastWords(seat.queuePair().completions.size);
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        Destination destination = destinations.at(Identity.fromBytes(peer.identity()));
        try {
            if (destination.state == Destination.State.LIVE) {
                destinations.connect(destination);
            }
            return destination;
        } catch (OsException e) {
            String remedy = e.errno() == OsException.ENOMEM
                    ? "it can reach " + destinations.handleLimit() + " cards at once, so disconnect some peers"
                    : "both hosts must be in one availability zone";
            throw new FabricException(
                    Errno.ECONNREFUSED, "the card has no way to " + peer + " (" + e.getMessage() + "); " + remedy, e);
        }
    }

    @Override
    public void drop(Path path) {
        destinations.retire((Destination) path, Destination.State.DROPPED);
    }

    @Override
    public Identity identity() {
        return seat.identity();
    }

    @Override
    public int version() {
        return card.version;
    }

    @Override
    public boolean takesUnsolicitedWrites() {
        return seat.queuePair().terms.unsolicitedWrites();
    }

    @Override
    public boolean writesDataTo(Path path) {
        return !Seat.isShared(seat.identity().connectionId())
                && !Seat.isShared(((Destination) path).identity.connectionId());
    }

    @Override
    public @Nullable Registration register(Memory memory, Set<RemoteAccess> access) {
        return domain.tryRegister(
                memory,
                card.attributes().has(Trait.RDMA_READ) && access.contains(RemoteAccess.READ),
                card.attributes().has(Trait.RDMA_WRITE) && access.contains(RemoteAccess.WRITE));
    }

    /** An answer to a new peer waits if there is no address handle for it yet. */
    @Override
    public boolean post(Request posted) {
        WorkRequest request = (WorkRequest) posted;
        Destination to = (Destination) requireNonNull(request.path);
        if (to.handle == null && destinations.isExhausted()) {
            return false;
        }
        try {
            destinations.connect(to);
            if (!sends.add(request)) {
                return false;
            }
        } catch (OsException e) {
            if (e.errno() == OsException.ENOMEM) {
                return false;
            }
            rejection = e.errno();
            rejected.add(request);
        } catch (OutOfMemoryError e) {
            return false; // the request has its message id by now, so it must wait rather than be lost
        }
        to.requests++;
        return true;
    }

    @Override
    public void flush(boolean more) {
        int error = sends.hasBatch() ? sends.flush(rejected) : 0;
        rejection = error == 0 ? rejection : error;
    }

    @Override
    public int poll(Device.Listener listener) {
        if (next == count) {
            count = seat.read(batch);
            next = 0;
        }
        int work = count - next;
        while (next < count) {
            Completions.Entry entry = batch[next++];
            if (entry.isReceive || entry.isWrite) {
                arrivedUnlessShort(entry, listener);
            } else {
                ended(entry, listener);
            }
        }
        for (LastWords.Held due; !lastWords.isEmpty() && (due = lastWords.next(count)) != null; work++) {
            failed(due.request(), due.vendorError(), listener);
        }
        seat.returns().refill();
        flush(false);
        for (int left = rejected.size(); left > 0; left--, work++) {
            listener.finished(
                    givenBack(rejected.remove()),
                    new Failure(Errno.EOTHER, "the card has rejected a request, with error " + rejection));
        }
        destinations.settle(listener);
        return work;
    }

    /** What there is no memory for comes again at the next poll. */
    private void arrivedUnlessShort(Completions.Entry entry, Device.Listener listener) {
        try {
            arrived(entry, listener);
        } catch (OutOfMemoryError e) {
            next--;
            throw e;
        }
        if (entry.isReceive) {
            seat.returns().recycle(entry.id);
        }
    }

    private void arrived(Completions.Entry entry, Device.Listener listener) {
        if (entry.failed) {
            return; // its sender is told
        }
        if (entry.isWrite) {
            Destination initiator = destinations.latest(entry.handleNumber, entry.queuePair);
            if (initiator != null
                    && initiator.lastHeard != 0) { // a peer writes only after it has asked for our handshake
                listener.written(initiator, entry.length, Integer.toUnsignedLong(entry.data));
            }
            return;
        }
        PooledBuffer buffer = receives.bufferOf(entry.id);
        if (!isNotice(entry, buffer)) {
            listener.received(sender.of(entry), buffer.chunk(), buffer.offset(), entry.length);
            return;
        }
        Destination closed = destinations.find(
                entry.handleNumber,
                entry.queuePair,
                buffer.chunk().get(JAVA_INT_UNALIGNED, buffer.offset() + Integer.BYTES));
        if (closed != null) {
            destinations.retire(closed, Destination.State.GONE);
        }
    }

    private static boolean isNotice(Completions.Entry entry, PooledBuffer buffer) {
        return entry.length == Seat.NOTICE_BYTES && buffer.chunk().get(JAVA_INT_UNALIGNED, buffer.offset()) == 0;
    }

    private void ended(Completions.Entry entry, Device.Listener listener) {
        WorkRequest request = requireNonNull(sends.take(entry.id));
        if (!entry.failed) {
            listener.finished(givenBack(request), null);
        } else if (entry.vendorError == CardErrors.RECEIVER_NOT_READY) {
            listener.refused(givenBack(request));
        } else if (CardErrors.isFatal(entry.vendorError)) {
            lastWords.hold(request, entry.vendorError);
        } else {
            failed(request, entry.vendorError, listener);
        }
    }

    private void failed(WorkRequest request, int vendorError, Device.Listener listener) {
        Destination peer = (Destination) requireNonNull(givenBack(request).path);
        Failure failure = CardErrors.describe(vendorError, peer.address());
        if (CardErrors.isFatal(vendorError)) {
            listener.lost(peer, failure);
        }
        if (vendorError == CardErrors.BAD_QUEUE_PAIR) {
            destinations.retire(peer, Destination.State.GONE);
        }
        listener.finished(request, failure);
    }

    private WorkRequest givenBack(WorkRequest request) {
        Destination peer = (Destination) requireNonNull(request.path);
        if (--peer.requests == 0 && peer.state != Destination.State.LIVE) {
            destinations.retire(peer, peer.state);
        }
        return request;
    }

    @Override
    public void tick() {
        destinations.tick();
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return seat.wakeDescriptors();
    }

    @Override
    public long prepareToSleep() {
        return rejected.isEmpty() && lastWords.isEmpty() && next == count
                ? seat.prepareToSleep()
                : 0; // a rejection raises no interrupt
    }

    @Override
    public boolean isSending() {
        return !sends.isIdle() || !lastWords.isEmpty();
    }

    @Override
    public void close() {
        Mailboxes.Mailbox mailbox = seat.mailbox();
        if (mailbox == null) {
            leave.run();
            destinations.releaseAll();
        } else {
            if (sends.isIdle()) {
                destinations.releaseAll();
            }
            mailbox.close(this::answerForClosed);
            leave.run();
        }
    }

    /** The card still takes packets for an endpoint whose partner is open, so their senders are told that it has closed. */
    private void answerForClosed() {
        int read = seat.read(batch);
        for (int i = 0; i < read; i++) {
            Completions.Entry entry = batch[i];
            if (!entry.isReceive) {
                var _ = sends.take(entry.id);
                continue;
            }
            Destination peer = entry.failed ? null : sender.of(entry).stranger();
            seat.returns().recycle(entry.id);
            if (peer != null) {
                try {
                    destinations.connect(peer);
                    sends.sayClosed(peer, seat.identity().connectionId());
                } catch (OsException noHandle) {
                    // a peer that waits sends again
                }
            }
        }
        seat.returns().refill();
        if (read > 0 && sends.isIdle()) {
            destinations.releaseAll();
        }
    }
}
