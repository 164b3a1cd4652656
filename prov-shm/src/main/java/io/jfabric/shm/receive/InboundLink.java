package io.jfabric.shm.receive;

import io.jfabric.Errno;
import io.jfabric.os.Window;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.credit.CreditAccount;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Matcher;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.socket.Incoming;
import org.jspecify.annotations.Nullable;

/** The receiver's end of a link: reads its records, and passes each to the matcher, the fetcher or the access server. */
final class InboundLink {
    private static final int BATCH = 64;

    final Incoming connection;
    final PeerState sender;
    final Link memory;

    /** Whether the poll set has stopped polling this link. */
    boolean parked;

    /** Whether no record has come since the poll set last looked. */
    boolean quiet;

    /** The next link that the poll set polls. */
    @Nullable
    InboundLink next;

    /** Whether the fetcher has work. */
    private boolean fetching;

    private final PollSet pollSet;
    private final OperationPool operations;
    private final Matcher matcher;
    private final RingReader requests;
    private final CreditAccount account;
    private final Fetcher fetcher;
    private final AccessServer accesses;
    private @Nullable Failure violation;

    InboundLink(Incoming connection, TransportHost host, PollSet pollSet, SenderMemory senderMemory) {
        this.connection = connection;
        this.pollSet = pollSet;
        sender = host.peerTable().of(connection.sender());
        sender.hold();
        memory = connection.link();
        operations = host.operations();
        matcher = host.matcher();
        requests = new RingReader(memory.base(), Link.REQUESTS);
        account = new CreditAccount(host.budget(), memory::setCreditLimit);
        fetcher = new Fetcher(this, host, sender, senderMemory);
        accesses = new AccessServer(host.newServedAccess(), sender, senderMemory);
    }

    /** Tells whether polling would do something. */
    boolean hasWork() {
        return requests.hasNext() || fetching;
    }

    void startFetching() {
        fetching = true;
        if (parked) {
            pollSet.unpark(this);
        }
    }

    int poll() {
        return hasWork() && !operations.isReceiveQueueFull() ? read(BATCH) : 0;
    }

    /** Reads all that has been published, however full the queue is: the sender has gone, or has a newer link. */
    void drain() {
        read(Link.REQUESTS.slotCount());
    }

    private int read(int limit) {
        if (violation != null) {
            return 0;
        }
        quiet = false;
        try {
            int count = 0;
            while (requests.next()) {
                boolean finished = dispatch(requests.kind(), limit);
                if (++count == limit || !finished) {
                    break;
                }
            }
            requests.commit();
            if (fetching) {
                count += fetcher.progress();
                fetching = fetcher.hasWork();
            }
            if (memory.takeWakeUpRequest()) {
                connection.wakeUp();
            }
            return count;
        } catch (ProtocolViolation e) {
            violation = new Failure(Errno.EPROTO, sender + " broke the protocol: " + e.getMessage());
            connection.refuse(violation.message());
            return 1;
        }
    }

    /** Acts on the current record, and tells whether it has been finished with. */
    private boolean dispatch(int kind, int limit) {
        if (Records.type(kind) == Records.EAGER) {
            deliver(Records.messageFlags(kind));
            requests.advance();
            return true;
        }
        switch (Records.type(kind)) {
            case Records.ACCESS -> accesses.access(requests);
            case Records.WRITTEN -> written(requests.first());
            default -> {
                return dispatchBulk(kind, limit == BATCH ? Receiver.STEP : Long.MAX_VALUE);
            }
        }
        requests.advance();
        return true;
    }

    private boolean dispatchBulk(int kind, long step) {
        switch (Records.type(kind)) {
            case Records.RENDEZVOUS -> announce(Records.messageFlags(kind));
            case Records.CHUNK -> fetcher.chunk(requests);
            case Records.ABORT -> fetcher.abort(requests.first());
            case Records.CONTINUE -> accesses.proceed(requests);
            case Records.OFFER -> {
                if (!accesses.offer(requests, step)) {
                    return false;
                }
            }
            default -> throw new ProtocolViolation("there is no record of kind " + kind);
        }
        requests.advance();
        requests.commit(); // the sender may be waiting to put the next chunk here
        return true;
    }

    private void deliver(long flags) {
        int size = requests.length();
        if (size > CreditBudget.EAGER_LIMIT || !account.covers(CreditBudget.cost(size))) {
            throw new ProtocolViolation("a message was sent without credit");
        }
        matcher.deliver(sender, account, flags, tag(flags), data(flags), Window.MEMORY, requests.payload(), size);
    }

    private void written(long byteCount) {
        if (!connection.couldHaveWritten(byteCount)) {
            throw new ProtocolViolation("a write of " + byteCount + " bytes is reported that no mapping allows");
        }
        operations.endServed(Flags.WRITE | Flags.REMOTE_DATA, byteCount, requests.second(), sender, true);
    }

    private void announce(long flags) {
        Fetch fetch = fetcher.open(requests);
        matcher.announce(sender, flags, tag(flags), data(flags), fetch.message.size(), fetch);
    }

    private long tag(long flags) {
        return (flags & Flags.TAGGED) != 0 ? requests.first() : 0;
    }

    private long data(long flags) {
        return (flags & Flags.REMOTE_DATA) != 0 ? requests.second() : 0;
    }

    /** Delivers what the sender had published, fails what it left unfinished, and frees the link. */
    void end() {
        drain();
        if (violation == null) {
            fetcher.failAll(new Failure(Errno.ECONNRESET, sender + " closed its endpoint or died in mid-message"));
        } else {
            fetcher.failAll(violation);
            matcher.failDirectedAt(sender, violation);
        }
        Incidents.peerLost(
                sender.address(), violation == null ? "its link to this endpoint has ended" : violation.message());
        accesses.abandon();
        account.close();
        connection.close();
        sender.release();
    }
}
