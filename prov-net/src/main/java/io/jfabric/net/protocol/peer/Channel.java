package io.jfabric.net.protocol.peer;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.core.Flags;
import io.jfabric.core.Inlet;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.SenderCredit;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.net.device.Path;
import io.jfabric.net.packet.Features;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** All that the engine knows of one peer, from the first contact until the peer is lost. */
public final class Channel extends LinkedQueue.Node {
    /** What chooses the protocol of an operation. */
    public interface Selector {
        /** Starts an operation, whose buffers are then free if it has {@link Flags#COPY}; or does nothing. */
        boolean tryStart(Channel channel, Operation operation);
    }

    /** The most that a peer can make this side hold in messages without a receive, and again in packets that wait. */
    public static final long HARD_LIMIT = 256 << 20;

    /** The most flows that a peer can make this side hold. */
    static final int MAX_SERVED = 3 << 17;

    /** The packets that a flow, and the backlog, may write before the next peer has its turn. */
    static final int TURN = 16;

    public final PeerState peer;
    final Path path;
    public final TransmitQueue transmitQueue;
    public final CreditGrants grants;
    public final SenderCredit credit = new SenderCredit();
    public final ReorderWindow order;

    public final AccessBarrier barrier = new AccessBarrier();
    public final Inlet inlet;

    public int nextMessageId;

    /** The longest plain eager message, which is none before the handshake and after a failure. */
    public long plainLimit = -1;

    @Nullable
    public Failure failure;

    /** Whether the peer has been heard since the engine last looked for silent ones. */
    public boolean heard;

    /** The place in the {@link FlowTable} of its newest flow, which leads to the others. */
    int newestFlow = FlowTable.NONE;

    int servedFlows;

    /** Whether closing has reported that promised packets have failed. */
    public boolean lossReported;

    /** The room that early segments take beyond their bytes, which credit does not count. */
    public long wasted;

    private final TransportHost host;
    private final LocalSide local;
    private final FlowTable flowTable;
    private final Selector selector;
    private final PacketStash stash;
    private final Transmitter transmitter;
    private final LinkedQueue<Operation> backlog = new LinkedQueue<>();
    private final Queue<Flow> flows = new LinkedQueue<>();
    private final long floodLimit;
    private long stashed;
    private boolean known;
    private boolean greeted;
    boolean contacted;
    private long features;
    private long extensions;

    /** Opens a channel, which holds its peer. */
    public Channel(
            TransportHost host,
            LocalSide local,
            PeerState peer,
            Path path,
            FlowTable flowTable,
            Selector selector,
            PacketStash stash,
            PacketPool packets,
            Transmitter transmitter) {
        this.host = host;
        this.local = local;
        this.flowTable = flowTable;
        this.selector = selector;
        this.stash = stash;
        this.transmitter = transmitter;
        this.peer = peer;
        this.path = path;
        transmitQueue = new TransmitQueue(this, local, packets, transmitter, stash.draft());
        grants = new CreditGrants(host, this, transmitter);
        floodLimit = grants.account.cap() * 17 / 16 + HARD_LIMIT; // a sixteenth for honest waste

        inlet = host.inletOf(grants.account);
        nextMessageId = local.extras.firstMessageId();
        order = new ReorderWindow(local.tuning.reorderWindow(), nextMessageId);
        peer.hold();
    }

    /** Tells whether the peer's handshake has come. */
    public boolean isKnown() {
        return known;
    }

    /** Tells whether both sides have a feature. */
    public boolean shares(long feature) {
        return (features & local.features & feature) != 0;
    }

    /** Tells whether the peer's handshake has named a feature. */
    public boolean peerHas(long feature) {
        return (features & feature) != 0;
    }

    /** Tells whether the peer understands a refusal. */
    public boolean takesRefusals() {
        return Features.hasExtension(extensions, Features.REFUSALS);
    }

    /** Tells the same, or that the handshake which would say so has not come. Only an inject goes ahead of that. */
    public boolean mayTakeRefusals() {
        return !known || takesRefusals();
    }

    /** Answers the peer's first packet. */
    public void greet() {
        if (!greeted) {
            Header handshake = header(PacketType.HANDSHAKE);
            handshake.flags |= Header.DEVICE_VERSION;
            handshake.features = local.features;
            handshake.extensions = Features.SIGNATURE | Features.CREDIT | Features.REFUSALS | Features.CANCELS;
            transmitQueue.reply(handshake);
            greeted = true;
            host.contactMade(peer, local.path);
        }
    }

    /** Takes the peer's handshake. */
    public void takeHandshake(Header handshake) {
        known = true;
        features = local.usable(handshake);
        extensions = handshake.extensions;
        plainLimit = peerHas(Features.WANTS_CONSTANT_HEADERS)
                ? -1
                : Math.min(local.tuning.mediumLimit(), local.packetSize - Header.MAX_MESSAGE);
        boolean keepsToCredit = Features.hasExtension(extensions, Features.CREDIT);
        grants.settle(keepsToCredit);
        credit.raise(keepsToCredit ? 0 : Long.MAX_VALUE);
        if (!takesRefusals()) {
            flowTable.of(this).forEach(Flow::expectNoRefusal);
        }
    }

    /** Sees to it that the peer's handshake comes. */
    public void askForHandshake() {
        if (!contacted) {
            probe();
        }
    }

    /** Sees to it that a request is under way, which fails if the peer has gone. */
    public void probeIfIdle() {
        if (transmitQueue.isIdle()) {
            probe();
        }
    }

    /** Sends a request that does nothing. */
    private void probe() {
        transmitQueue.reply(header(PacketType.EAGER_WRITE));
    }

    /** Starts the endpoint's one outgoing header. */
    public Header header(PacketType type) {
        boolean introduces = type.isRequest() && (!known || peerHas(Features.WANTS_CONSTANT_HEADERS));
        return local.header(type, introduces ? Header.RAW_ADDRESS : Header.CONNECTION_ID);
    }

    /** Tells the peer that one of its flows has failed. The caller knows that it understands. */
    public void refuse(int peersId, Verdict verdict) {
        Header refusal = header(PacketType.REFUSAL);
        refusal.sendId = peersId;
        refusal.verdict = verdict.number();
        transmitQueue.reply(refusal);
    }

    /** Answers a delivery-complete request. */
    public void receipt(int sendId, int messageId) {
        Header receipt = header(PacketType.RECEIPT);
        receipt.sendId = sendId;
        receipt.messageId = messageId;
        transmitQueue.reply(receipt);
    }

    /** Keeps a packet, at the peer's expense. */
    public PacketStash.Item stash(long label, MemorySegment bytes, long offset, int length) {
        PacketStash.Item item = stash.put(label, bytes, offset, length);
        stashed += item.cost();
        return item;
    }

    /** Moves such a packet to some memory, and returns its length. */
    public int unstash(PacketStash.Item item, Memory target) {
        stashed -= item.cost();
        return stash.takeInto(item, target);
    }

    /** Tells whether the peer has passed a hard limit. */
    public boolean isFlooding() {
        return stashed > HARD_LIMIT || grants.account.held() + wasted > floodLimit || servedFlows > MAX_SERVED;
    }

    /** Tells whether the peer has hung up, although the device has yet to report that. */
    public boolean hasHungUp() {
        return failure == null && local.extras.hasHungUp(path);
    }

    /** Tells whether an inject would leave the host with no further call. If not, it must be refused. */
    public boolean keepsPromises() {
        return local.extras.keepsPromisesTo(path);
    }

    /** Tells whether operations wait to be started. */
    public boolean hasBacklog() {
        return !backlog.isEmpty();
    }

    /** See {@link Route#tryQueue}. */
    public boolean tryQueue(Operation operation) {
        if (backlog.isEmpty()
                && (!operation.is(Flags.INJECT) || keepsPromises())
                && selector.tryStart(this, operation)) {
            return true;
        }
        if (operation.is(Flags.COPY)) {
            return false;
        }
        backlog.add(operation);
        transmitter.list(this);
        return true;
    }

    /** See {@link Route#tryCancel}. Only jfabric speaks over connections, so there the handshake need not have come. */
    public boolean tryCancel(Operation send, Failure cause) {
        if (backlog.remove(send)) {
            host.endSend(send, cause);
            return true;
        }
        Flow flow = flowTable.findOwner(send);
        return (local.isConnected || Features.hasExtension(extensions, Features.CANCELS))
                && flow != null
                && flow.tryCancel(send, cause);
    }

    /** See {@link Route#tryRelease}. */
    public boolean tryRelease(Operation operation) {
        Flow flow = flowTable.findOwner(operation);
        return flow == null || flow.tryRelease();
    }

    /** Ends the send of a plain eager packet that has come back, just before that is released. */
    public void endPlain(Packet packet, @Nullable Failure outcome) {
        if (outcome != null) {
            credit.refund(packet.messageSize);
        }
        if (packet.operationId == Packet.NO_OPERATION) {
            host.endInject(peer, packet.flags, packet.tag, packet.context, outcome);
        } else {
            host.endSend(requireNonNull(host.findSend(peer, packet.operationId)), outcome);
        }
    }

    /** Gives a flow turns at writing, until it says that it has no more. */
    public void schedule(Flow flow) {
        if (!isScheduled(flow) && failure == null) {
            flows.add(flow);
            transmitter.list(this);
        }
    }

    boolean isScheduled(Flow flow) {
        return flows.contains(flow);
    }

    boolean isBusy() {
        return !flows.isEmpty() || !backlog.isEmpty() || transmitQueue.isBlocked() || grants.isOwed();
    }

    /** Tells whether it matters that the peer is alive. Its stored messages count against a bound only once it has gone. */
    boolean isWaiting() {
        return failure == null
                && (peer.hasOperations()
                        || servedFlows > 0
                        || grants.account.held() > 0
                        || (greeted && host.watchesPeers()));
    }

    /** Takes a turn, and returns a count of the work. */
    int progress() {
        int work = transmitQueue.flush();
        grants.tellIfOwed();
        for (; work < TURN && !flows.isEmpty() && transmitQueue.hasRoom(1); work++) {
            Flow flow = flows.element();
            if (flow.isOver() || !flow.emit()) {
                flows.remove();
                flow.settle();
            }
        }
        Operation first;
        for (int started = 0;
                started < TURN && (first = backlog.peek()) != null && selector.tryStart(this, first);
                started++, work++) {
            backlog.remove();
        }
        return work;
    }

    /** Ends all that needs the peer. A flow ends once the device has given back its requests. */
    void fail(Failure cause) {
        failure = cause;
        plainLimit = -1;
        transmitQueue.clear();
        order.clear(stash);

        flows.clear();
        flowTable.of(this).forEach(flow -> flow.abort(cause));
        for (Operation operation; (operation = backlog.peek()) != null; ) {
            backlog.remove();
            host.endSend(operation, cause);
        }
        grants.account.close();
        if (greeted) {
            host.contactEnded(peer, cause);
        }
    }

    /** A card goes on taking a failed peer's packets, so the peer would wait for ever if it were not told. */
    public void sayCutOff() {
        if (takesRefusals() && transmitQueue.isIdle() && transmitQueue.hasRoom(1)) {
            transmitQueue.post(transmitQueue.take(null, header(PacketType.CUT_OFF)));
        }
    }
}
