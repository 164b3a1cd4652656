package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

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
import io.jfabric.FailedCompletion;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.TimedPath;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The endpoint of any timed test, with its buffers and counts of what has completed. */
final class Session implements AutoCloseable, CompletionHandler {
    /** The length of an acknowledgement. */
    static final int ACK_BYTES = 4;

    private static final byte[] ACK = "0123".getBytes(US_ASCII);
    private static final int CONTROL_BYTES = 1024;
    private static final long ANY_LENGTH = -1;
    private static final int BATCH = 64;
    private static final int IDLE_POLLS_PER_YIELD = 2048;
    private static final Duration FOR_EVER = Duration.ofDays(365);

    final Plan plan;
    final boolean client;
    final Laps laps = new Laps();
    final Domain domain;
    final Endpoint endpoint;
    final long injectSize;

    /** The operations that have been started and make an entry, less those that have ended. */
    long pendingSends;

    /** The peer's writes with data that have been seen. */
    long remoteWrites;

    /** Whether the peer may have closed in good order, which ends the {@linkplain #watchPeer watch}. */
    boolean finishing;

    private final Arena arena = Arena.ofShared();
    private final List<Buffer> buffers = new ArrayList<>();
    private final Memory controlOut = Memory.wrap(arena.allocate(CONTROL_BYTES, Long.BYTES));
    private final Memory controlIn = Memory.wrap(arena.allocate(CONTROL_BYTES, Long.BYTES));
    private final AddressVector peers;
    private final CompletionQueue completions;
    private final @Nullable Counter sendCounter;
    private final @Nullable Counter receiveCounter;
    private final Transfer transfer = new Transfer();
    private final boolean tagged;
    private @Nullable Peer peer;
    private long sendTag;
    private long receiveTag;
    private long pendingReceives;
    private long lastLength;
    private int idlePolls;

    Session(Info info, Plan plan, boolean client) {
        this.plan = plan;
        this.client = client;
        tagged = plan.kind().isTagged();
        sendTag = plan.dialect().firstTag;
        receiveTag = sendTag;
        injectSize = plan.injectSize(info);
        domain = Domain.open(info);
        try {
            peers = domain.openAddressVector();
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
        } catch (RuntimeException | OutOfMemoryError e) {
            domain.close();
            throw e;
        }
    }

    void meet(Address other) {
        peer = peers.insert(other);
    }

    Peer peer() {
        return requireNonNull(peer);
    }

    /** Posts a receive of the kind that the test never sends. It fails, and ends the test, if the other side dies. */
    void watchPeer() {
        while (!(tagged
                ? endpoint.tryReceive(peer(), Memory.NONE, 0, 0, 0)
                : endpoint.tryReceiveTagged(peer(), 0, Memory.NONE, 0, 0, 0))) {
            poll();
        }
    }

    Buffer allocate(long byteSize) {
        buffers.add(new Buffer(plan, byteSize, domain, arena));
        return buffers.getLast();
    }

    RemoteRegion share(Buffer buffer) {
        return endpoint.share(
                buffer.memory instanceof MemoryRegion allocated ? allocated : domain.register(buffer.memory),
                RemoteAccess.values());
    }

    void send(Memory memory, long offset, long size) {
        if (size <= injectSize) {
            while (!(tagged
                    ? endpoint.tryInjectTagged(peer(), sendTag, memory, offset, size)
                    : endpoint.tryInject(peer(), memory, offset, size))) {
                poll();
            }
            pendingSends += sendCounter == null ? 0 : 1;
        } else {
            while (!(tagged
                    ? endpoint.trySendTagged(peer(), sendTag, memory, offset, size, size)
                    : endpoint.trySend(peer(), memory, offset, size, size))) {
                poll();
            }
            pendingSends++;
        }
        sendTag += plan.dialect().tagStep;
    }

    /** Posts a receive with some room, for a message that must have some length. */
    void postReceive(Memory memory, long offset, long room, long length) {
        while (!(tagged
                ? endpoint.tryReceiveTagged(peer(), receiveTag, memory, offset, room, length)
                : endpoint.tryReceive(peer(), memory, offset, room, length))) {
            poll();
        }
        receiveTag += plan.dialect().tagStep;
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

    /** Sends a message that is not measured, and waits for all sends. */
    void sendControl(byte[] bytes, CompletionLevel level, TransferFlag... flags) {
        MemorySegment.copy(bytes, 0, controlOut.segment(), JAVA_BYTE, 0, bytes.length);
        transfer.clear()
                .peer(peer())
                .tag(sendTag)
                .add(controlOut, 0, bytes.length)
                .level(level)
                .context(bytes.length);
        for (TransferFlag flag : flags) {
            transfer.with(flag);
        }
        while (!(tagged ? endpoint.trySendTagged(transfer) : endpoint.trySend(transfer))) {
            poll();
        }
        sendTag += plan.dialect().tagStep;
        pendingSends++;
        awaitSends();
    }

    /** Waits for the other side's next such message, and serves its accesses meanwhile. */
    void awaitControl() {
        postReceive(controlIn, 0, CONTROL_BYTES, ANY_LENGTH);
        awaitReceives();
    }

    MemorySegment receiveControl() {
        awaitControl();
        return controlIn.segment().asSlice(0, lastLength);
    }

    /** libfabric checks an acknowledgement against its pattern too. */
    void acknowledge() {
        sendControl(ACK, CompletionLevel.INJECT);
    }

    /** Sends an empty message, which arrives after all earlier accesses have been made. */
    void signal() {
        sendControl(new byte[0], CompletionLevel.DELIVERY, TransferFlag.FENCE);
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
        } else if (completion.byteCount() != completion.context() && completion.context() != ANY_LENGTH) {
            throw new TestFailure("a transfer had " + completion.byteCount() + " bytes, not " + completion.context()
                    + "; give both sides the same -S and -I");
        } else if (completion.is(CompletionFlag.RECEIVE)) {
            lastLength = completion.byteCount();
            pendingReceives--;
        } else {
            pendingSends--;
        }
    }

    @Override
    public void onError(FailedCompletion failure) {
        if (!finishing || failure.is(CompletionFlag.TAGGED) == tagged) {
            throw failure.toException();
        }
    }

    /** Returns the path that has been timed, given what the other side has found, if anything. */
    TimedPath path(String theirs) {
        return TimedPath.of(endpoint, domain.info(), theirs);
    }

    @Override
    public void close() {
        domain.close();
        buffers.forEach(Buffer::close);
        arena.close();
    }
}
