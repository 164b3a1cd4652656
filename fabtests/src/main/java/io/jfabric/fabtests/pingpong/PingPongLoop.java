package io.jfabric.fabtests.pingpong;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.TimedPath;
import java.io.IOException;

/** One side of {@code fi_pingpong}'s exchange. */
public final class PingPongLoop implements CompletionHandler {
    /** The longest message. */
    public static final long MAX_SIZE = 6 << 20;

    private static final long TAG = 1234;
    private static final byte[] ALPHABET =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ".getBytes(US_ASCII);
    private static final int STRIDE = 7;

    private final Control control;
    private final boolean tagged;
    private final boolean checks;
    private final long injectSize;
    private final CompletionQueue completions;
    private final Endpoint endpoint;
    private final Info info;
    private final Peer peer;
    private final Memory outgoing;
    private final Memory incoming;
    private final Transfer transfer = new Transfer();
    private int pendingSends;
    private long receivedBytes = -1;
    private int sent;
    private int received;

    /** Opens an endpoint, and exchanges addresses. */
    public PingPongLoop(Domain domain, Control control, boolean tagged, boolean checks) throws IOException {
        this.control = control;
        this.tagged = tagged;
        this.checks = checks;
        injectSize = domain.info().limit(tagged ? Limit.TAGGED_INJECT_SIZE : Limit.INJECT_SIZE);
        AddressVector peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(4);
        info = domain.info();
        endpoint = domain.endpoint().bind(peers).bind(completions).enable();
        peer = peers.insert(control.exchange(endpoint.address()));
        outgoing = domain.allocate(MAX_SIZE);
        incoming = domain.allocate(MAX_SIZE);
    }

    /** Times some round trips, and returns the nanoseconds. */
    public long run(long size, int iterations) throws IOException {
        control.sync();
        long start = System.nanoTime();
        for (int i = 0; i < iterations; i++) {
            postReceive();
            if (control.isClient()) {
                ping(size);
            }
            awaitPing(size);
            if (!control.isClient()) {
                ping(size);
            }
        }
        long nanos = System.nanoTime() - start;
        control.count(iterations);
        return nanos;
    }

    private void ping(long size) {
        for (long at = 0; checks && at < size; at++) {
            outgoing.segment().set(JAVA_BYTE, at, message(sent, at));
        }
        sent++;
        send(size, size < injectSize ? CompletionLevel.INJECT : CompletionLevel.TRANSMIT);
    }

    private void awaitPing(long size) {
        if (awaitReceive() != size) {
            throw new TestFailure(
                    "a message had " + receivedBytes + " bytes, not " + size + "; give both sides the same -S and -I");
        }
        for (long at = 0; checks && at < size; at++) {
            if (incoming.segment().get(JAVA_BYTE, at) != message(received, at)) {
                throw new TestFailure("wrong data at byte " + at + " of message " + received + "; give both sides -c");
            }
        }
        received++;
    }

    private static byte message(int message, long at) {
        return ALPHABET[(int) ((Integer.toUnsignedLong(message * STRIDE) + at) % ALPHABET.length)];
    }

    /** Exchanges the last message. */
    public void finish() {
        postReceive();
        outgoing.segment().setString(0, "fin");
        send("fin\0".length(), CompletionLevel.TRANSMIT);
        var _ = awaitReceive();
    }

    /** The send completes here, since the side that then waits on the control connection makes no progress. */
    private void send(long size, CompletionLevel level) {
        transfer.clear().peer(peer).tag(TAG).add(outgoing, 0, size).level(level);
        while (!(tagged ? endpoint.trySendTagged(transfer) : endpoint.trySend(transfer))) {
            completions.poll(this, 2);
        }
        for (pendingSends++; pendingSends > 0; ) {
            completions.poll(this, 2);
        }
    }

    private void postReceive() {
        receivedBytes = -1;
        while (!(tagged
                ? endpoint.tryReceiveTagged(peer, TAG, incoming, 0, MAX_SIZE, 0)
                : endpoint.tryReceive(peer, incoming, 0, MAX_SIZE, 0))) {
            completions.poll(this, 2);
        }
    }

    private long awaitReceive() {
        while (receivedBytes < 0) {
            completions.poll(this, 2);
        }
        return receivedBytes;
    }

    @Override
    public void onCompletion(Completion completion) {
        if (completion.is(CompletionFlag.RECEIVE)) {
            receivedBytes = completion.byteCount();
        } else {
            pendingSends--;
        }
    }

    /** Returns the path that the messages have taken. */
    public TimedPath path() {
        return TimedPath.of(endpoint, info, "");
    }
}
