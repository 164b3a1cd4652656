package io.jfabric.fabtests.measure;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.util.Objects;

/** An endpoint that has been introduced to the other side's, with buffers and counts of what has completed. */
public final class Session implements AutoCloseable, CompletionHandler {
    private static final long TAG = 1;
    private static final int BATCH = 64;

    final Buffer outgoing;
    final Buffer incoming;

    private final Arena arena = Arena.ofConfined();
    private final Domain domain;
    private final CompletionQueue completions;
    private final Endpoint endpoint;
    private final Peer peer;
    private final boolean tagged;
    private final long injectSize;
    private long pendingSends;
    private long pendingReceives;

    /** Opens a domain, and exchanges addresses. */
    public Session(Info info, Plan plan, ControlChannel channel) {
        String terms = info.fabricName() + " " + plan.terms();
        String theirs = channel.exchange(terms);
        if (!theirs.equals(terms)) {
            throw new TestFailure(
                    "give both sides the same options: this has '" + terms + "', the other '" + theirs + "'");
        }
        tagged = plan.kind().isTagged();
        injectSize = Objects.requireNonNullElse(plan.injectSize(), info.limit(Limit.INJECT_SIZE));
        domain = Domain.open(info);
        try {
            long bytes = plan.sizes().stream()
                    .mapToLong(size -> size * plan.buffersAt(size))
                    .reduce(1, Math::max);
            boolean stream = plan.kind().isStream();
            outgoing = new Buffer(plan, stream && !channel.isClient() ? 1 : bytes, domain, arena);
            incoming = new Buffer(plan, stream && channel.isClient() ? 1 : bytes, domain, arena);
            AddressVector peers = domain.openAddressVector();
            completions = domain.openCompletionQueue(2 * plan.window());
            endpoint = domain.endpoint().bind(peers).bind(completions).enable();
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
        while (pendingSends > 0) {
            poll();
        }
    }

    void awaitReceives() {
        while (pendingReceives > 0) {
            poll();
        }
    }

    private void poll() {
        if (completions.poll(this, BATCH) == 0) {
            Thread.onSpinWait();
        }
    }

    /** Counts a completion, whose context is the length that it should have. */
    @Override
    public void onCompletion(Completion completion) {
        if (completion.byteCount() != completion.context()) {
            throw new TestFailure("a message had " + completion.byteCount() + " bytes, not " + completion.context());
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
