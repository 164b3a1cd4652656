package io.jfabric.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.bufpool.Backing;
import io.jfabric.bufpool.BufferPool;
import io.jfabric.bufpool.ChunkHook;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Routine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The buffers of a receive queue. Each has its work request, which is made once. */
public final class ReceiveQueue implements ChunkHook {
    /** The bit that tells a receive's id from a request's. */
    public static final long MARK = 1L << 62;

    private static final int ENTRY = Abi.IbvRecvWr.SIZEOF + Abi.IbvSge.SIZEOF;

    private final ProtectionDomain domain;
    private final BufferPool buffers;
    private final int count;
    private final MemorySegment requests;
    private final Routine post;
    private final List<Registration> chunks = new ArrayList<>();

    /** Makes the buffers of a queue pair, or of a shared receive queue. */
    public ReceiveQueue(
            ProtectionDomain domain,
            Resources resources,
            boolean isShared,
            int count,
            int packetSize,
            Backing backing) {

        this.domain = domain;
        this.count = count;
        post = Routine.at(
                domain.context + (isShared ? Abi.IbvContext.OPS__POST_SRQ_RECV : Abi.IbvContext.OPS__POST_RECV));
        requests = Arena.ofAuto().allocate((long) count * ENTRY, Long.BYTES);
        buffers = BufferPool.builder(packetSize)
                .minChunkCount(count)
                .backing(backing)
                .trackLeaks(false)
                .hook(this)
                .build();
        resources.atClose(buffers::close);
        for (int i = 0; i < count; i++) {
            PooledBuffer buffer = requireNonNull(buffers.tryAcquire());
            Struct request = new Struct(requests.asSlice((long) i * ENTRY, ENTRY));
            int scatter = Abi.IbvRecvWr.SIZEOF;
            request.setLong(Abi.IbvRecvWr.WR_ID, MARK | (long) buffer.index() << Integer.SIZE | i)
                    .setLong(Abi.IbvRecvWr.SG_LIST, request.address() + scatter)
                    .setInt(Abi.IbvRecvWr.NUM_SGE, 1)
                    .setLong(scatter + Abi.IbvSge.ADDR, buffer.chunk().address() + buffer.offset())
                    .setInt(scatter + Abi.IbvSge.LENGTH, packetSize)
                    .setInt(
                            scatter + Abi.IbvSge.LKEY,
                            chunks.get((int) buffer.registration()).localKey());
        }
    }

    @Override
    public long register(MemorySegment chunk) {
        chunks.add(domain.register(Memory.wrap(chunk), Abi.IBV_ACCESS_LOCAL_WRITE));
        return chunks.size() - 1L;
    }

    @Override
    public void unregister(MemorySegment chunk, long registration) {
        chunks.get((int) registration).close();
    }

    public PooledBuffer bufferOf(long id) {
        return buffers.get((int) ((id & ~MARK) >>> Integer.SIZE));
    }

    /** Gives the card every buffer. */
    public void postAll(long queue) {
        Returns all = new Returns(queue);
        for (int i = 0; i < count; i++) {
            all.recycle(i);
        }
        all.refill();
    }

    /** The buffers that one endpoint has finished with. */
    public final class Returns {
        private final long queue;
        private final MemorySegment firstRefused = Arena.ofAuto().allocate(JAVA_LONG);

        /** The first of their requests, which are linked as the library wants them. */
        private long waiting;

        public Returns(long queue) {
            this.queue = queue;
        }

        /** Takes back the buffer of a completion. */
        public void recycle(long id) {
            long offset = (long) (int) id * ENTRY;
            requests.set(JAVA_LONG, offset + Abi.IbvRecvWr.NEXT, waiting);
            waiting = requests.address() + offset;
        }

        /** Posts the buffers that have come back. Any that the card will not take wait for the next call. */
        public void refill() {
            if (waiting != 0) {
                waiting = (int) post.call(queue, waiting, firstRefused.address(), 0) == 0
                        ? 0
                        : firstRefused.get(JAVA_LONG, 0);
            }
        }
    }
}
