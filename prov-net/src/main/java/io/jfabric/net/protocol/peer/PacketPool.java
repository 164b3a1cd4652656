package io.jfabric.net.protocol.peer;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.bufpool.Backing;
import io.jfabric.bufpool.BufferPool;
import io.jfabric.bufpool.ChunkHook;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint's packets, and the buffers through which reads reach memory that cannot be registered. */
public final class PacketPool implements ChunkHook, AutoCloseable {
    public static final int COPY_SIZE = 64 << 10;

    /** Enough for the longest medium message. */
    private static final int CHUNK_BYTES = 1 << 20;

    private final Device device;
    private final BufferPool buffers;
    private final BufferPool copies;
    private final List<Registration> chunks = new ArrayList<>();
    private Packet[] all = {};

    /** A stack of the ids that are not in use. */
    private int[] free = {};

    /** The buffer of a packet that there was no heap for. */
    private @Nullable PooledBuffer spare;

    private int freeCount;
    private int made;
    private boolean exhausted;

    /** Makes a pool, which takes no memory until a packet is reserved. */
    public PacketPool(Device device, int packetSize, Backing backing) {
        this.device = device;
        buffers = pool(packetSize, backing);
        copies = pool(COPY_SIZE, backing);
    }

    private BufferPool pool(int size, Backing backing) {
        return BufferPool.builder(size)
                .minChunkCount(CHUNK_BYTES / size)
                .backing(backing)
                .trackLeaks(false)
                .hook(this)
                .build();
    }

    @Override
    public long register(MemorySegment chunk) {
        Registration registration = device.register(Memory.wrap(chunk), Set.of());
        if (registration == null) {
            throw new FabricException(
                    Errno.ENOMEM,
                    "cannot register packet buffers",
                    "raise the limit on locked memory (ulimit -l)",
                    null);
        }
        chunks.add(registration);
        return chunks.size() - 1L;
    }

    @Override
    public void unregister(MemorySegment chunk, long registration) {
        chunks.get((int) registration).close();
    }

    int lent() {
        return made - freeCount;
    }

    /** Tells whether some packets can be taken. If there is not even one, this throws a {@link FabricException}. */
    boolean reserve(int count) {
        return freeCount >= count || grow(count);
    }

    private boolean grow(int count) {
        try {
            while (freeCount < count && !exhausted) {
                if (made == all.length) {
                    free = Arrays.copyOf(free, 2 * made + 1);
                    all = Arrays.copyOf(all, free.length);
                }
                if (spare == null) {
                    spare = requireNonNull(buffers.tryAcquire());
                }
                all[made] = new Packet(made, registrationOf(spare), spare.offset());
                spare = null;
                free[freeCount++] = made++;
            }
        } catch (FabricException | OutOfMemoryError e) {
            if (made == 0) {
                throw new FabricException(Errno.ENOMEM, String.valueOf(e.getMessage()), e);
            }
            // A chunk holds any message, so the chunks that there are will do. A full heap may leave fewer packets.
            exhausted = e instanceof FabricException;
        }
        return freeCount >= count;
    }

    /** Takes a packet that has been reserved. */
    Packet take() {
        Packet packet = all[free[--freeCount]];
        if (packet.kind != Request.Kind.SEND) { // storing a reference can cost the collector's barrier a full fence
            packet.kind = Request.Kind.SEND;
        }
        if (packet.local != packet.home) {
            packet.local = packet.home;
        }
        packet.offset = packet.start;
        packet.hasData = false;
        packet.replaceable = false;
        packet.flags = 0;
        return packet;
    }

    /** Gives a packet a buffer of {@link #COPY_SIZE} bytes in place of its own, if there is one to be had. */
    boolean lendCopy(Packet packet) {
        try {
            PooledBuffer copy = requireNonNull(copies.tryAcquire());
            packet.copy = copy;
            packet.local = registrationOf(copy);
            packet.offset = copy.offset();
            return true;
        } catch (FabricException | OutOfMemoryError e) {
            return false;
        }
    }

    /** Returns the channels that have a promised packet which has not come back. It searches, and allocates. */
    public List<Channel> channelsWithPromises() {
        BitSet idle = new BitSet();
        IntStream.range(0, freeCount).forEach(i -> idle.set(free[i]));
        return Stream.of(all)
                .limit(made)
                .filter(packet -> !idle.get(packet.id) && packet.promised)
                .map(packet -> requireNonNull(packet.channel))
                .distinct()
                .toList();
    }

    /** Returns a flow's requests that use a caller's buffer. It searches, and allocates. */
    List<Packet> leasedBy(Flow flow) {
        return Stream.of(all)
                .limit(made)
                .filter(packet -> flow.equals(packet.flow) && packet.lease != null)
                .toList();
    }

    /** Returns the bytes of the buffers that are in use. */
    public long lentBytes() {
        return (long) lent() * buffers.geometry().entrySize() + (long) copies.lentCount() * COPY_SIZE;
    }

    /** Returns the bytes of all buffers. */
    public long registeredBytes() {
        return (long) buffers.capacity() * buffers.geometry().entrySize() + (long) copies.capacity() * COPY_SIZE;
    }

    private Registration registrationOf(PooledBuffer buffer) {
        return chunks.get((int) buffer.registration());
    }

    void release(Packet packet) {
        if (packet.copy != null) {
            copies.release(packet.copy);
            packet.copy = null;
        }
        if (packet.lease != null) {
            packet.lease.release();
            packet.lease = null;
        }
        packet.flow = null;
        free[freeCount++] = packet.id;
    }

    @Override
    public void close() {
        buffers.close();
        copies.close();
    }
}
