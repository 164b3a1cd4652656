package io.jfabric.net.protocol.peer;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.device.Registration;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.net.protocol.memory.RegistrationCache;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * The way from one channel to the device: its share of the packets, those that must be posted again, and the pause
 * between.
 */
public final class TransmitQueue {
    /** The most requests that one peer has at once, so that one which has stalled leaves packets for the others. */
    static final int SHARE = 128;

    /** The unsolicited writes for each packet that paces them, and how many such packets may be under way. */
    private static final int WRITES_PER_PACER = 32;

    private static final int MAX_PACERS = 2;
    private static final long SHORTEST_BACKOFF_NANOS = 40_000;
    private static final Random JITTER = new Random();

    /** What a request has in place of a buffer that has been taken from it. */
    private static final Registration CLOSED = new Registration(Memory.NONE, 0, 0, () -> {});

    static {
        CLOSED.close();
    }

    private final Channel channel;
    private final LocalSide local;
    private final PacketPool packets;
    private final Transmitter transmitter;
    private final Memory draft;
    private final LinkedQueue<Packet> unposted = new LinkedQueue<>();

    /** Replies for which there has been no packet. */
    private final Queue<PacketStash.Item> deferred = new LinkedQueue<>();

    private int held;
    private int unpacedWrites;
    private int pacers;
    private boolean paused;
    private long resumeAt;
    private long backoff;

    TransmitQueue(Channel channel, LocalSide local, PacketPool packets, Transmitter transmitter, Memory draft) {
        this.local = local;
        this.packets = packets;
        this.transmitter = transmitter;
        this.draft = draft;
        this.channel = channel;
    }

    /** Tells whether something waits to be posted. */
    boolean isBlocked() {
        return !unposted.isEmpty() || !deferred.isEmpty();
    }

    /** Tells whether the device has none of this channel's requests, and none waits. */
    boolean isIdle() {
        return held == 0 && deferred.isEmpty();
    }

    /** Tells whether some packets may be {@linkplain #take taken}. A peer that has none always may. */
    public boolean hasRoom(int count) {
        return !isBlocked() && canTake(count);
    }

    private boolean canTake(int count) {
        return (held == 0 || (held + count <= SHARE && packets.lent() + count <= local.tuning.queueSize()))
                && packets.reserve(count);
    }

    /** Takes a packet, for which there is room. */
    public Packet take(@Nullable Flow flow) {
        Packet packet = packets.take();
        if (packet.channel != channel) { // storing a reference can cost the collector's barrier a full fence
            packet.channel = channel;
            packet.path = channel.path;
        }
        // A first request may meet a locked door.
        packet.confirmed = flow != null && (flow.confirms || !channel.isKnown());
        packet.promised = flow != null && flow.promises;
        held++;
        if (flow != null) {
            packet.flow = flow;
            flow.requests++;
        }
        return packet;
    }

    /** Takes a packet, and writes a header to it. The caller may add a payload, and then posts it. */
    public Packet take(@Nullable Flow flow, Header header) {
        Packet packet = take(flow);
        packet.length = header.write(packet.memory(), packet.start, local.packetSize);
        return packet;
    }

    /**
     * Counts an unsolicited write, or tells that it must wait. Nothing else would stop such writes from overflowing the completion queue
     * of a peer that does not poll, so every so many are followed by an empty packet, which does need a posted receive.
     */
    public boolean tryPaceWrite() {
        if (unpacedWrites == WRITES_PER_PACER) {
            if (pacers == MAX_PACERS || !hasRoom(2)) {
                return false;
            }
            Packet pacer = take(null, channel.header(PacketType.EAGER_WRITE));
            pacer.paces = true;
            pacers++;
            unpacedWrites = 0;
            post(pacer);
        }
        unpacedWrites++;
        return true;
    }

    /**
     * Moves those requests of a flow that use a caller's buffer to the places in other memory that they are for, or
     * without any has them fail. It tells whether the device has allowed that, which it does for all or for none.
     */
    public boolean tryRedirect(Flow flow, RegistrationCache.@Nullable Entry other) {
        Registration target = other == null ? CLOSED : other.registration();
        for (Packet packet : packets.leasedBy(flow)) {
            if (!local.extras.tryRedirect(packet, target, other == null ? 0 : packet.position)) {
                return false;
            }
            requireNonNull(packet.lease).release();
            packet.lease = other == null ? null : other.retain();
        }
        return true;
    }

    /** Tells whether a request of a flow uses a caller's buffer. */
    public boolean hasLeases(Flow flow) {
        return !packets.leasedBy(flow).isEmpty();
    }

    /** See {@link PacketPool#lendCopy}. */
    public boolean lendCopy(Packet packet) {
        return packets.lendCopy(packet);
    }

    /** Gives a packet to the device, now or as soon as that takes it. */
    public void post(Packet packet) {
        channel.contacted = true;
        if (!unposted.isEmpty() || !transmitter.post(packet)) {
            unposted.add(packet);
            transmitter.list(channel);
        }
    }

    /** Sends a packet that belongs to no flow, now or as soon as there is room. */
    public void reply(Header header) {
        reply(header, MemorySegment.NULL, 0);
    }

    /** The same, with a payload. */
    public void reply(Header header, MemorySegment payload, int length) {
        if (channel.failure != null) {
            return;
        }
        if (hasRoom(1)) {
            Packet packet = take(null, header);
            MemorySegment.copy(payload, 0, packet.memory(), packet.start + packet.length, length);
            packet.length += length;
            post(packet);
            return;
        }
        MemorySegment bytes = draft.segment();
        int headerLength = header.write(bytes, 0, local.packetSize);
        MemorySegment.copy(payload, 0, bytes, headerLength, length);
        deferred.add(channel.stash(0, bytes, 0, headerLength + length));
        transmitter.list(channel);
    }

    /** Posts what waits, as far as the device and the peer allow, and returns a count of it. */
    int flush() {
        if (paused && System.nanoTime() - resumeAt < 0) {
            return 0;
        }
        paused = false;
        int count = 0;
        for (Packet packet;
                (packet = unposted.poll()) != null;
                count++) { // taken out first, since the device may queue it
            if (!transmitter.post(packet)) {
                unposted.push(packet);
                break;
            }
        }
        for (; unposted.isEmpty() && !deferred.isEmpty() && canTake(1); count++) {
            Packet packet = take(null);
            packet.length = channel.unstash(deferred.remove(), draft);
            MemorySegment.copy(draft.segment(), 0, packet.memory(), packet.start, packet.length);
            post(packet);
        }
        return count;
    }

    /** Takes back a request whose receiver was not ready. The pause doubles until one ends. */
    public void refused(Packet packet) {
        unposted.add(packet);
        transmitter.list(channel);
        if (!paused) {
            long first = local.tuning.firstBackoff() > 0
                    ? local.tuning.firstBackoff()
                    : SHORTEST_BACKOFF_NANOS + JITTER.nextLong(2 * SHORTEST_BACKOFF_NANOS);
            backoff = Math.min(backoff == 0 ? first : 2 * backoff, local.tuning.longestBackoff());
            resumeAt = System.nanoTime() + backoff;
            paused = true;
        }
    }

    /** Takes back a request that has ended, or that will not be posted after all. */
    public void release(Packet packet) {
        backoff = 0;
        held--;
        if (packet.paces) {
            packet.paces = false;
            pacers--;
        }
        if (packet.flow != null) {
            packet.flow.requests--;
        }
        packets.release(packet);
    }

    /** Forgets the packets that wait, while the endpoint closes and ends their operations itself. */
    public void discard() {
        unposted.clear();
        deferred.clear();
    }

    /** Gives up all that waits, once the channel has failed. */
    void clear() {
        for (Packet packet; (packet = unposted.poll()) != null; ) {
            if (packet.flow != null) {
                packet.flow.end(channel.failure);
            } else if (packet.flags != 0) {
                channel.endPlain(packet, channel.failure);
            }
            release(packet);
        }
        while (!deferred.isEmpty()) {
            channel.unstash(deferred.remove(), draft);
        }
    }
}
