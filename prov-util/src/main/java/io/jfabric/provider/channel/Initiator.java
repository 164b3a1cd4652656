package io.jfabric.provider.channel;

import static io.jfabric.provider.channel.ProtocolViolation.refuseIf;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failure;
import io.jfabric.core.Flags;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.OperationQueue;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.hmem.IoCursor;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The end of a channel that starts operations. It writes them in the order of their posts, and takes the answers. */
final class Initiator extends Link {
    // The stages of an operation.
    private static final int QUEUED = 0;
    private static final int ANNOUNCED = 1;
    private static final int STREAMING = 2;
    private static final int SENT = 3;

    /** They start from the time, so that they also rise if a later process has the same address. */
    private static final AtomicLong CHANNEL_NUMBERS = new AtomicLong(System.currentTimeMillis() << 20);

    private final TransportHost host;
    private final PeerState peer;
    private final Consumer<Failure> onEnd;
    private final RequestWriter requests;
    private final Meter eager;
    private final Meter rendezvous;
    private final Meter accesses;
    private final OperationQueue backlog = new OperationQueue();

    /** The messages whose bytes the target has asked for. Each has its slot in {@code step}, and its last position in {@code end}. */
    private final OperationQueue streams = new OperationQueue();

    /**
     * The eager sends that end once the channel has taken the bytes up to their {@code end}. If they ended sooner, the
     * program might stop making progress with the message still here.
     */
    private final OperationQueue buffered = new OperationQueue();

    /** The stamps of cancelled messages that the target has yet to hear of. */
    private final Queue<Long> aborts = new ArrayDeque<>();

    /** The write whose bytes are going out. No other request may start before its end. */
    private @Nullable Operation write;

    private boolean streamIsNext;
    private long lastStamp;

    /** The position up to which sends have completed, and that up to which the target has taken the bytes. */
    private long completedUpTo;

    private long acknowledged;
    private long creditLimit = CreditAccount.BASE;
    private long creditSpent;

    Initiator(
            FramedChannel frames,
            Scheduler scheduler,
            TransportHost host,
            Address own,
            PeerState peer,
            Consumer<Failure> onEnd) {
        super(frames, scheduler);
        this.host = host;
        this.peer = peer;
        this.onEnd = onEnd;
        eager = host.meter("eager");
        rendezvous = host.meter("rendezvous");
        accesses = host.meter("access");
        requests = new RequestWriter(frames);
        requests.hello(own, peer.address(), CHANNEL_NUMBERS.incrementAndGet());
    }

    /** See {@link Route#tryQueue}. */
    boolean tryQueue(Operation operation) {
        boolean canStart = backlog.isEmpty() && aborts.isEmpty() && write == null && frames.hasRoom();
        if (operation.is(Flags.COPY) && !(canStart && (!operation.is(Flags.SEND) || hasCreditFor(operation)))) {
            return false;
        }
        boolean flushes = !operation.is(Flags.MORE);
        if (canStart) {
            start(operation);
        } else {
            backlog.add(operation);
        }
        try {
            if (flushes) {
                frames.flush();
            }
        } catch (OutOfMemoryError e) {
            // The operation has been accepted, so the post must not throw. The next progress tries again.
        }
        schedule();
        return true;
    }

    /** See {@link Route#tryCancel}. */
    boolean tryCancel(Operation send, Failure failure) {
        if (send.stage == SENT) {
            return false;
        }
        if (send.stage != QUEUED) {
            aborts.add(send.stamp);
        }
        (send.stage == QUEUED ? backlog : streams).remove(send);
        host.endSend(send, failure);
        schedule();
        return true;
    }

    private boolean hasCreditFor(Operation send) {
        return send.messageSize <= CreditAccount.EAGER_LIMIT
                && creditSpent + CreditAccount.cost((int) send.messageSize) <= creditLimit;
    }

    private void start(Operation operation) {
        operation.stamp = ++lastStamp;
        operation.stage = SENT;
        if (!operation.is(Flags.SEND)) {
            startAccess(operation);
        } else if (hasCreditFor(operation)) {
            sendEagerly(operation);
        } else {
            operation.stage = ANNOUNCED;
            requests.readyToSend(operation, operation.stamp);
            rendezvous.add(operation.messageSize);
        }
    }

    private void sendEagerly(Operation send) {
        boolean answered = send.is(Flags.TRANSMIT);
        Failure failure = requests.eager(send, answered ? send.stamp : 0);
        if (failure != null) {
            host.endSend(send, failure);
            return;
        }
        creditSpent += CreditAccount.cost((int) send.messageSize);
        eager.add(send.messageSize);
        if (send.is(Flags.INJECT)) {
            frames.promise();
        }
        if (!answered) {
            send.stamp = 0;
            send.end = frames.position();
            buffered.add(send);
        }
    }

    private void startAccess(Operation access) {
        Failure failure = requests.access(access, access.stamp);
        if (failure != null) {
            host.endSend(access, failure);
            return;
        }
        accesses.add(access.messageSize);
        access.buffers.seek(0);
        write = access.is(Flags.RMA | Flags.WRITE) && access.messageSize > 0 ? access : null;
        if (access.is(Flags.COPY)) {
            if (write != null) {
                continueWrite(access); // an inject's two frames together are shorter than the longest
            }
            frames.promise();
        }
    }

    private void continueWrite(Operation access) {
        access.failure =
                requests.data(Frame.ACCESS_DATA, access.id, access.stamp, access.buffers, access.buffers.remaining());
        if (access.failure != null) {
            requests.abort(access.stamp);
        }
        if (access.failure != null || access.buffers.remaining() == 0) {
            write = null;
        }
    }

    private void continueStream(Operation send) {
        Failure failure = requests.data(
                Frame.MESSAGE_DATA, send.step, send.stamp, send.buffers, send.end - send.buffers.position());
        if (failure != null) {
            streams.remove();
            requests.abort(send.stamp);
            host.endSend(send, failure);
        } else if (send.buffers.position() == send.end) {
            streams.remove();
            send.stage = SENT;
        }
    }

    @Override
    int exchange() {
        int work = 0;
        for (Frame answer; (answer = frames.next()) != null; work++) {
            take(answer);
            frames.consume();
        }
        while (frames.hasRoom() && !frames.dropsOutput() && writeNext()) {
            work++;
        }
        return work + frames.flush() + endWritten();
    }

    private int endWritten() {
        int count = 0;
        for (Operation send; (send = buffered.peek()) != null && send.end <= frames.written(); count++) {
            buffered.remove();
            completedUpTo = send.end;
            host.endSend(send, null);
        }
        return count;
    }

    /** A stream and the other requests take turns, so that neither holds the other back. */
    private boolean writeNext() {
        Operation stream = streams.peek();
        Operation first = backlog.peek();
        streamIsNext = !streamIsNext;
        if (!aborts.isEmpty()) {
            requests.abort(aborts.remove());
        } else if (stream != null && (streamIsNext || (write == null && first == null))) {
            continueStream(stream);
        } else if (write != null) {
            continueWrite(write);
        } else if (first != null) {
            backlog.remove();
            start(first);
        } else {
            return false;
        }
        return true;
    }

    private void take(Frame answer) {
        if (answer.type() == Frame.CREDIT) {
            creditLimit = answer.size();
            return;
        }
        if (answer.type() == Frame.ACK) {
            acknowledged = answer.size();
            return;
        }
        refuseIf(answer.stamp() <= 0 || answer.stamp() > lastStamp, "it answers a request that was never made");
        Operation operation = host.findSend(peer, answer.id());
        if (operation == null || operation.stage == QUEUED || operation.stamp != answer.stamp()) {
            return; // it has been cancelled, or has failed
        }
        switch (answer.type()) {
            case Frame.CLEAR_TO_SEND -> startStream(operation, answer);
            case Frame.ACCESS_DATA -> {
                refuseIf(!operation.is(Flags.RMA | Flags.READ), "it sends bytes for what is no read");
                copy(answer, operation, operation.buffers);
            }
            case Frame.DONE -> finish(operation, answer);
            default -> throw ProtocolViolation.of("it sends an answer of type " + answer.type());
        }
    }

    private void startStream(Operation send, Frame answer) {
        refuseIf(
                send.stage != ANNOUNCED || answer.size() <= 0 || answer.size() > send.messageSize,
                "it asks for bytes that were not offered");
        send.stage = STREAMING;
        send.step = (int) answer.tag();
        send.end = answer.size();
        send.buffers.seek(0);
        streams.add(send);
    }

    private static void copy(Frame answer, Operation operation, IoCursor target) {
        if (operation.failure == null) {
            refuseIf(answer.length() > target.remaining(), "it sends more bytes than were asked for");
            try {
                target.write(answer.bytes, answer.payload(), answer.length());
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                operation.failure = Failure.ofBuffer(e);
            }
        }
    }

    private void finish(Operation operation, Frame answer) {
        refuseIf(operation.stage == STREAMING || operation.equals(write), "it ends an operation whose bytes it lacks");
        if (operation.failure == null) {
            operation.failure = Verdict.of((int) answer.size()).failure();
        }
        if (operation.is(Flags.READ)) {
            IoCursor target =
                    operation.is(Flags.ATOMIC) ? operation.oneSided().results.seek(0) : operation.buffers;
            copy(answer, operation, target);
            refuseIf(operation.failure == null && target.remaining() > 0, "it ends a read early");
        }
        host.endSend(operation, operation.failure);
    }

    @Override
    void ended(Failure failure) {
        host.failSends(peer, failure);
        if (acknowledged < completedUpTo && failure.errno() != Errno.ECANCELED) {
            host.reportLostSends(
                    peer.address(),
                    new Failure(failure.errno(), "completed sends may not have arrived: " + failure.message()));
        }
        onEnd.accept(failure);
    }

    @Override
    String peerName() {
        return peer.toString();
    }
}
