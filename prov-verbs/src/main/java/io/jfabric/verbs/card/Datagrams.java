package io.jfabric.verbs.card;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.Memory;
import io.jfabric.bufpool.Backing;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Heap;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.CompletionChannel;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.ReceiveQueue;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** An endpoint's unreliable queue pair, which carries its notices. The domain's thread reads it. Any thread may send. */
final class Datagrams {
    /** The notices' seals tell endpoints apart, so all have one queue key. */
    private static final int KEY = 0x4a464142;

    private static final int RECEIVES = 256;
    private static final int SENDS = 16;
    private static final long SEND_NANOS = 1_000_000_000;
    private static final long PAUSE_NANOS = 20_000;

    private final VerbsContext context;
    private final ProtectionDomain domain;
    private final Routes routes;
    private final CompletionChannel channel;
    private final Descriptor events;
    private final CompletionReader arrivals;
    private final CompletionReader departures;
    private final ReceiveQueue receives;
    private final Registration outgoing;
    private final SendRequest request;
    private final long queuePair;
    private boolean isClosed;

    Datagrams(VerbsContext context, ProtectionDomain domain, Resources resources, Routes routes) {
        this.context = context;
        this.domain = domain;
        this.routes = routes;
        channel = new CompletionChannel(domain, resources);
        events = channel.openDescriptor();
        arrivals = new CompletionReader(domain, resources, RECEIVES, channel.pointer);
        departures = new CompletionReader(domain, resources, SENDS, 0);
        receives = new ReceiveQueue(
                domain, resources, false, RECEIVES, Abi.IbvGrh.SIZEOF + Notice.MAX_BYTES, Backing.PAGES);
        Mapping page = Mapping.anonymous(Notice.MAX_BYTES);
        resources.atClose(page::close);
        outgoing = domain.register(Memory.wrap(page.segment()), Abi.IBV_ACCESS_LOCAL_WRITE);
        resources.atClose(outgoing::close);
        request = new SendRequest(domain.context);
        queuePair = resources.own(create(), "ibv_destroy_qp");
        resources.atClose(this::close);
        start();
    }

    private long create() {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpInitAttr.SIZEOF)
                    .setLong(Abi.IbvQpInitAttr.SEND_CQ, departures.pointer)
                    .setLong(Abi.IbvQpInitAttr.RECV_CQ, arrivals.pointer)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_SEND_WR, SENDS)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_RECV_WR, RECEIVES)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_SEND_SGE, 1)
                    .setInt(Abi.IbvQpInitAttr.CAP__MAX_RECV_SGE, 1)
                    .setInt(Abi.IbvQpInitAttr.QP_TYPE, Abi.IBV_QPT_UD);
            return domain.verbs.get("ibv_create_qp").create(domain.pointer, wanted.address(), 0, 0);
        }
    }

    /** Starts the queue pair, or starts it again under the same number after a failed send has stopped it. */
    private void start() {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvQpAttr.SIZEOF)
                    .setShort(Abi.IbvQpAttr.PKEY_INDEX, context.port.partition())
                    .setByte(Abi.IbvQpAttr.PORT_NUM, context.port.number())
                    .setInt(Abi.IbvQpAttr.QKEY, KEY);
            domain.verbs.enter(queuePair, wanted, Abi.IBV_QPS_RESET, 0);
            while (arrivals.read() > 0) {}
            domain.verbs.enter(
                    queuePair, wanted, Abi.IBV_QPS_INIT, Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_QKEY);
            receives.postAll(queuePair);
            domain.verbs.enter(queuePair, wanted, Abi.IBV_QPS_RTR, 0);
            domain.verbs.enter(queuePair, wanted, Abi.IBV_QPS_RTS, Abi.IBV_QP_SQ_PSN);
        }
    }

    int number() {
        return QueuePairs.numberOf(queuePair);
    }

    /** Has the domain's thread pass on what arrives. */
    synchronized void listen(Consumer<byte[]> reader) {
        boolean _ = channel.arm(arrivals.pointer);
        context.loop.watch(events, () -> readAll().forEach(reader));
    }

    private synchronized List<byte[]> readAll() {
        List<byte[]> datagrams = new ArrayList<>();
        if (isClosed) {
            return datagrams;
        }
        ReceiveQueue.Returns returns = receives.new Returns(queuePair);
        Heap.checkRoom();
        if (!channel.arm(arrivals.pointer)) {
            context.loop.forget(events); // the card has failed
        }
        for (int count; (count = arrivals.read()) > 0; ) {
            for (int i = 0; i < count; i++) {
                returns.recycle(arrivals.id(i));
                if (arrivals.get(i, Abi.IbvWc.STATUS) == 0) {
                    keep(arrivals.id(i), arrivals.get(i, Abi.IbvWc.BYTE_LEN), datagrams);
                }
            }
        }
        returns.refill();
        return datagrams;
    }

    /** A buffer starts with room for the route header, which its length counts. */
    private void keep(long id, int length, List<byte[]> datagrams) {
        try {
            PooledBuffer buffer = receives.bufferOf(id);
            datagrams.add(buffer.chunk()
                    .asSlice(buffer.offset() + Abi.IbvGrh.SIZEOF, Math.max(0, length - Abi.IbvGrh.SIZEOF))
                    .toArray(JAVA_BYTE));
        } catch (OutOfMemoryError e) {
            // it is lost, as any datagram may be
        }
    }

    /** Sends a datagram, and waits until it has left. This throws an {@link OsException} if there is no way to its host. */
    synchronized void send(VerbsAddress to, byte[] datagram) {
        if (isClosed) {
            return;
        }
        MemorySegment.copy(datagram, 0, outgoing.segment(), JAVA_BYTE, 0, datagram.length);
        try (Arena arena = Arena.ofConfined();
                Resources resources = new Resources(domain.verbs)) {
            Struct route = new Struct(arena, Abi.IbvAhAttr.SIZEOF);
            routes.describe(to, route, 0);
            long handle = resources.own(
                    domain.verbs.get("ibv_create_ah").create(domain.pointer, route.address(), 0, 0), "ibv_destroy_ah");
            while (departures.read() > 0) {}
            request.local(outgoing.address(), datagram.length, outgoing.localKey())
                    .destination(handle, to.queuePair(), KEY);
            if (!request.post(queuePair, 0, Abi.IBV_WR_SEND, Abi.IBV_SEND_SIGNALED) || !awaitDeparture()) {
                start();
            }
        }
    }

    private boolean awaitDeparture() {
        for (long start = System.nanoTime();
                System.nanoTime() - start < SEND_NANOS;
                LockSupport.parkNanos(PAUSE_NANOS)) {
            int count = departures.read();
            if (count != 0) {
                return count > 0 && departures.get(0, Abi.IbvWc.STATUS) == 0;
            }
        }
        return false;
    }

    private synchronized void close() {
        isClosed = true;
        context.loop.forget(events);
    }
}
