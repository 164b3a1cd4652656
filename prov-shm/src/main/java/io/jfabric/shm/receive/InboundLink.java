package io.jfabric.shm.receive;

import io.jfabric.Completion;
import io.jfabric.Errno;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Flags;
import io.jfabric.core.Inlet;
import io.jfabric.core.MessageSource;
import io.jfabric.core.PeerState;
import io.jfabric.core.TransportHost;
import io.jfabric.os.SeparateCall;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.spi.Failure;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The receiver's end of a link: reads its records, and passes each to the matcher, the fetcher or the access server. */
final class InboundLink implements MessageSource {
    private static final int BATCH = 64;

    /** The records that the short path takes before it tells the sender how far it has come. */
    private static final int COUNT_EVERY = 32;

    /** The longest payload whose room can wait for the end of a turn. */
    private static final int SMALL = 1024;

    final Incoming connection;
    final PeerState sender;
    final ShmLink memory;
    final RingReader requests;

    /** Whether the poll set has stopped polling this link. */
    boolean parked;

    // Its neighbours in the poll set.
    InboundLink next = this;
    InboundLink previous = this;

    private final PollSet pollSet;
    private final TransportHost host;

    private final WakeWord senderAsleep;
    private final CreditAccount account;
    private final Inlet inlet;
    private final Fetcher fetcher;
    private final AccessServer accesses;
    private final SeparateCall servePlain;
    private @Nullable Failure violation;

    /** Whether nothing more is read: the sender has broken the protocol, or one of the two has closed. */
    private boolean stopped;

    /** Whether the fetcher has work. */
    private boolean fetching;

    private boolean hasRunDry;

    private long positionAtSweep = -1;

    InboundLink(
            Incoming connection,
            TransportHost host,
            PollSet pollSet,
            SenderMemory senderMemory,
            boolean mayStream,
            BooleanSupplier isSending) {

        this.connection = connection;
        this.host = host;
        this.pollSet = pollSet;
        sender = host.peerAt(connection.sender());
        sender.hold();
        memory = connection.link();
        requests = new RingReader(memory.base(), ShmLink.REQUESTS);
        senderAsleep = memory.senderAsleep();
        account = host.openAccount(sender, memory::setCreditLimit);
        inlet = host.inletOf(account);
        accesses = new AccessServer(host.newServedAccess(), sender);
        fetcher = new Fetcher(this, host, senderMemory, accesses, mayStream, isSending);
        servePlain = new SeparateCall(this::servePlain);
        host.contactMade(sender, ShmLink.PATH);
    }

    boolean hasRecord() {
        return requests.hasNext();
    }

    /** Tells whether polling would do something. */
    private boolean hasWork() {
        return hasRecord() || fetching;
    }

    /** Asks the sender to ring the doorbell at its next record, and tells whether nothing can be missed until then. */
    boolean willRing() {
        return memory.senderRings() && connection.askForWakeUp() && !hasWork();
    }

    /** Tells whether no record has come since this was last asked. */
    boolean hasBeenQuiet() {
        long before = positionAtSweep;
        positionAtSweep = requests.position();
        return positionAtSweep == before;
    }

    @Override
    public @Nullable Completion tryReceiveNow() {
        RingReader ring = requests;
        long header = ring.peek();
        if (!ring.isNext(header) || stopped) {
            return null;
        }
        int kind = RingLayout.kind(header);
        int size = RingLayout.length(header);
        long payload = ring.payloadOf(header);
        Completion done = null;
        if (Records.type(kind) == Records.EAGER
                && (size <= RingLayout.INLINE || (payload != RingReader.NONE && size <= CreditAccount.EAGER_LIMIT))) {
            long flags = Records.messageFlags(kind);
            done = inlet.tryDeliver(flags, tag(flags), data(flags), Window.MEMORY, Window.bounded(payload), size);
        }
        if (done == null) {
            serveOrLeave();
            return null;
        }
        long position = ring.advance();
        hasRunDry = !ring.hasNext();
        // Its handler may take long, or be the last to run. Only a record that waits can put the count off.
        if (hasRunDry || (position & (COUNT_EVERY - 1)) == 0 || size > SMALL || (kind & Records.AWAITED) != 0) {
            ring.commit();
            wakeSender();
        }
        return done;
    }

    @Override
    public boolean hasRunDry() {
        return hasRunDry;
    }

    /** Serves plain reads and writes at once. Any other record is left for {@link #poll}. */
    private void serveOrLeave() {
        if (servePlain.call() == 0) {
            pollSet.expectGeneralWork();
        } else {
            requests.commit();
            wakeSender();
        }
    }

    private int servePlain() {
        return accesses.servePlain(requests, BATCH);
    }

    private boolean hasCredit(int size) {
        return size <= CreditAccount.EAGER_LIMIT && account.covers(CreditAccount.cost(size));
    }

    private void wakeSender() {
        if (senderAsleep.mustWake()) {
            connection.wakeUp();
        }
    }

    void startFetching() {
        fetching = true;
        pollSet.expectGeneralWork();
        if (parked) {
            pollSet.unpark(this);
        }
    }

    /** The general path: reads a batch of records of any kind. */
    int poll() {
        return hasWork() && !host.isReceiveQueueFull() ? read(BATCH) : 0;
    }

    boolean isFetching() {
        return fetching;
    }

    /** Tells whether polling must go on although no record comes. */
    boolean canGoOn() {
        return fetching && fetcher.canGoOn() && !stopped && !host.isReceiveQueueFull();
    }

    /** Reads all that has been published, however full the queue is: the sender has gone, or has a newer link. */
    void drain() {
        read(ShmLink.REQUESTS.slotCount());
    }

    private int read(int limit) {
        if (stopped) {
            return 0;
        }
        try {
            int count = 0;
            while (count < limit && requests.next()) {
                int served = requests.kind() == Records.ACCESS ? accesses.servePlain(requests, limit - count) : 0;
                count += Math.max(1, served);
                if (served == 0) {
                    dispatch(requests.kind());
                }
            }
            requests.commit();
            if (fetching) {
                count += fetcher.progress();
                fetching = fetcher.hasWork();
            }
            wakeSender();
            return count;
        } catch (ProtocolViolation e) {
            violation = new Failure(Errno.EPROTO, sender + " broke the protocol: " + e.getMessage());
            stopped = true;
            connection.refuse(violation.message());
            return 1;
        }
    }

    /** Acts on the current record, and moves past it. */
    private void dispatch(int kind) {
        switch (Records.type(kind)) {
            case Records.EAGER -> deliver(Records.messageFlags(kind));
            case Records.ACCESS -> accesses.access(requests);
            case Records.WRITTEN -> written(requests.first());
            default -> {
                dispatchBulk(kind);
                return;
            }
        }
        requests.advance();
    }

    private void dispatchBulk(int kind) {
        switch (Records.type(kind)) {
            case Records.RENDEZVOUS -> request(Records.messageFlags(kind));
            case Records.OFFER -> fetcher.offer(requests);
            case Records.CHUNK -> fetcher.chunk(requests);
            case Records.ABORT -> fetcher.abort(Records.id(requests.first()));
            case Records.CANCEL -> fetcher.cancel(Records.id(requests.first()));
            case Records.CONTINUE -> accesses.proceed(requests);
            default -> throw new ProtocolViolation("there is no record of kind " + kind);
        }
        requests.advance();
        requests.commit(); // the sender may be waiting to put the next chunk here
    }

    private void deliver(long flags) {
        int size = requests.length();
        if (!hasCredit(size)) {
            throw new ProtocolViolation("a message was sent without credit");
        }
        host.deliver(account, flags, tag(flags), data(flags), Window.MEMORY, requests.payload(), size);
    }

    private void written(long byteCount) {
        if (!connection.couldHaveWritten(byteCount)) {
            throw new ProtocolViolation("a write of " + byteCount + " bytes is reported that no mapping allows");
        }
        host.written(sender, byteCount, requests.second());
    }

    private void request(long flags) {
        fetcher.request(requests, flags, tag(flags), data(flags));
    }

    private long tag(long flags) {
        return (flags & Flags.TAGGED) != 0 ? requests.first() : 0;
    }

    private long data(long flags) {
        return (flags & Flags.REMOTE_DATA) != 0 ? requests.second() : 0;
    }

    /** Stops reading. */
    void stop() {
        stopped = true;
        memory.setClosed();
    }

    /** Delivers what the sender had published, fails what it left unfinished, and frees the link. Without a cause, the sender has ended it. */
    void end(@Nullable Failure cause) {
        drain();
        stopped = true;
        Failure failure = Objects.requireNonNullElse(
                cause == null ? violation : cause,
                new Failure(Errno.ECONNRESET, sender + " has closed its endpoint or died, or has hung up"));
        fetcher.failAll(failure);
        if (violation != null) {
            host.peerLost(sender, violation);
        }
        host.contactEnded(sender, failure);

        accesses.abandon();
        account.close();
        connection.close();
        sender.release();
    }
}
