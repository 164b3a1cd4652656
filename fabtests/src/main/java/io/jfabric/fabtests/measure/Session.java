package io.jfabric.fabtests.measure;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** An endpoint that has been introduced to the other side's, with buffers and counts of what has completed. */
public final class Session implements AutoCloseable, CompletionHandler {
    private static final long TAG = 1;
    private static final int BATCH = 64;
    private static final int IDLE_POLLS_PER_YIELD = 2048;
    private static final Duration FOR_EVER = Duration.ofDays(365);

    final Laps laps = new Laps();
    final Buffer outgoing;
    final Buffer incoming;
    final Domain domain;
    final Endpoint endpoint;
    final Peer peer;
    final long injectSize;

    /** The operations that have been started and make an entry, less those that have ended. */
    long pendingSends;

    /** The peer's writes with data that have been seen. */
    long remoteWrites;

    private final Arena arena = Arena.ofShared();
    private final CompletionQueue completions;
    private final @Nullable Counter sendCounter;
    private final @Nullable Counter receiveCounter;
    private final Transfer fenced = new Transfer();
    private final boolean tagged;

    private long pendingReceives;
    private int idlePolls;

    /** Opens a domain, and exchanges addresses. */
    public Session(Info info, Plan plan, ControlChannel channel) {
        String terms = info.fabricName() + " " + plan.terms();
        String theirs = channel.exchange(terms);
        if (!theirs.equals(terms)) {
            throw new TestFailure(
                    "give both sides the same options: this has '" + terms + "', the other '" + theirs + "'");
        }
        tagged = plan.kind().isTagged();
        injectSize = plan.injectSize(info);
        domain = Domain.open(info);
        try {
            long bytes = plan.sizes().stream()
                    .mapToLong(size -> size * plan.buffersAt(size))
                    .reduce(1, Math::max);
            boolean sends =
                    channel.isClient() != (plan.kind() == TestKind.RMA_BW && plan.operation() == RmaOperation.READ);
            outgoing = new Buffer(plan, plan.kind().isStream() && !sends ? 1 : bytes, domain, arena);
            incoming = new Buffer(plan, plan.kind().isStream() && sends ? 1 : bytes, domain, arena);
            AddressVector peers = domain.openAddressVector();
            completions = domain.openCompletionQueue(2 * plan.window());
            EndpointBuilder builder = domain.endpoint()
                    .bind(peers)
                    .bind(completions)
                    .option(
                            EndpointOption.COMPLETION_LEVEL,
                            plan.deliveryComplete() ? CompletionLevel.DELIVERY : CompletionLevel.INJECT);
            sendCounter = plan.kind() == TestKind.RDM_CNTR_PINGPONG ? domain.openCounter() : null;
            receiveCounter = sendCounter == null ? null : domain.openCounter();
            if (sendCounter != null && receiveCounter != null) {
                builder.bind(sendCounter, Counted.SEND)
                        .bind(receiveCounter, Counted.RECEIVE)
                        .selectiveTransmit()
                        .selectiveReceive();
            }
            endpoint = builder.enable();
            peer = peers.insert(
                    Address.parse(channel.exchange(endpoint.address().toText())));
            watchPeer();
        } catch (RuntimeException | OutOfMemoryError e) {
            domain.close();
            throw e;
        }
    }

    /** Posts a receive of the kind that the test never sends. It fails, and ends the test, if the other side dies. */
    private void watchPeer() {
        while (!(tagged
                ? endpoint.tryReceive(peer, Memory.NONE, 0, 0, 0)
                : endpoint.tryReceiveTagged(peer, TAG, Memory.NONE, 0, 0, 0))) {
            poll();
        }
    }

    void send(long offset, long size) {
        if (size <= injectSize) {
            while (!(tagged
                    ? endpoint.tryInjectTagged(peer, TAG, outgoing.memory, offset, size)
                    : endpoint.tryInject(peer, outgoing.memory, offset, size))) {
                poll();
            }
            pendingSends += sendCounter == null ? 0 : 1;
            return;
        }
        while (!(tagged
                ? endpoint.trySendTagged(peer, TAG, outgoing.memory, offset, size, size)
                : endpoint.trySend(peer, outgoing.memory, offset, size, size))) {
            poll();
        }
        pendingSends++;
    }

    void postReceive(long offset, long size) {
        while (!(tagged
                ? endpoint.tryReceiveTagged(TAG, incoming.memory, offset, size, size)
                : endpoint.tryReceive(incoming.memory, offset, size, size))) {
            poll();
        }
        pendingReceives++;
    }

    void awaitSends() {
        if (sendCounter != null) {
            awaitCount(sendCounter, pendingSends);
            return;
        }
        while (pendingSends > 0) {
            poll();
        }
    }

    void awaitReceives() {
        if (receiveCounter != null) {
            awaitCount(receiveCounter, pendingReceives);
            return;
        }
        while (pendingReceives > 0) {
            poll();
        }
    }

    /** With counters no entry counts an operation out, so the pending ones are all that have been posted. */
    private void awaitCount(Counter counter, long posted) {
        try {
            while (!counter.await(posted, FOR_EVER)) {}
        } catch (FabricException e) {
            poll(); // the entry says what has failed
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TestFailure("interrupted");
        }
    }

    /** Sends an empty message, which arrives after all earlier accesses have been made. */
    void signal() {
        fenced.clear().peer(peer).with(TransferFlag.FENCE).level(CompletionLevel.DELIVERY);
        while (!endpoint.trySend(fenced)) {
            poll();
        }
        pendingSends++;
        awaitSends();
    }

    /** Waits for the other side's {@link #signal}, and serves its accesses meanwhile. */
    void awaitSignal() {
        postReceive(0, 0);
        awaitReceives();
    }

    /** Yields after long idleness: on a shared core, each message would otherwise cost a whole time slice. */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on it
    void poll() {
        if (completions.poll(this, BATCH) > 0) {
            idlePolls = 0;
        } else if (++idlePolls % IDLE_POLLS_PER_YIELD == 0) {
            Thread.yield();
        } else {
            Thread.onSpinWait();
        }
    }

    /** Counts a completion, whose context is the length that it should have. */
    @Override
    public void onCompletion(Completion completion) {
        if (completion.is(CompletionFlag.REMOTE_WRITE)) {
            remoteWrites++;
            return;
        }
        if (completion.byteCount() != completion.context()) {
            throw new TestFailure("a transfer had " + completion.byteCount() + " bytes, not " + completion.context());
        }
        if (completion.is(CompletionFlag.RECEIVE)) {
            pendingReceives--;
        } else {
            pendingSends--;
        }
    }

    @Override
    public void close() {
        domain.close();
        outgoing.close();
        incoming.close();
        arena.close();
    }
}
