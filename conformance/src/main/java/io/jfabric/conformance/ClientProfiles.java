package io.jfabric.conformance;

import static io.jfabric.Capability.ATOMIC;
import static io.jfabric.Capability.AV_USER_ID;
import static io.jfabric.Capability.DIRECTED_RECV;
import static io.jfabric.Capability.FENCE;
import static io.jfabric.Capability.LOCAL_COMM;
import static io.jfabric.Capability.MSG;
import static io.jfabric.Capability.MULTI_RECV;
import static io.jfabric.Capability.REMOTE_COMM;
import static io.jfabric.Capability.RMA;
import static io.jfabric.Capability.RMA_EVENT;
import static io.jfabric.Capability.SOURCE;
import static io.jfabric.Capability.SOURCE_ERR;
import static io.jfabric.Capability.TAGGED;
import static io.jfabric.conformance.harness.Message.plain;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Address;
import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.Datatype;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Mode;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** Section P: what libfabric's best-known clients ask for, and a short scenario in the style of each. */
abstract class ClientProfiles extends Rules {
    private static final Mode[] BASIC = {Mode.MR_VIRT_ADDR, Mode.MR_ALLOCATED, Mode.MR_PROV_KEY};

    private void needData(long bytes) {
        demand(
                bytes + " bytes of remote completion data",
                info.limit(Limit.DATA_SIZE) >= bytes,
                hints.atLeast(Limit.DATA_SIZE, bytes));
    }

    /** Sets an option that a client does without where it is not known. */
    private static <T> EndpointBuilder tryOption(EndpointBuilder builder, EndpointOption<T> option, T value) {
        try {
            return builder.option(option, value);
        } catch (FabricException e) {
            assertEquals(Errno.ENOPROTOOPT, e.errno());
            return builder;
        }
    }

    /** A matched probe of any source, whose rank is the remote data; then a cancel, and a disconnect. */
    @Rule(
            value = "P1",
            needs = {MSG, TAGGED, DIRECTED_RECV, LOCAL_COMM, REMOTE_COMM})
    void openMpiMtl() {
        need(Ordering.SEND_AFTER_SEND);
        needData(4);
        reopen((_, builder) -> builder.selectiveTransmit().selectiveReceive());
        long communicator = 3L << 32;
        Message message = plain(1, 100 * KIB).withTag(communicator | 42);
        Address target = local.address();
        remote.run(node -> message.send(node, message.outgoing(node, target).data(17)));

        Envelope probe = new Envelope();
        testbed.driveUntil(
                "the probe",
                () -> local.endpoint().claim(new Transfer().tag(communicator).ignore(0xffff_ffffL), probe));
        assertEquals(List.of(17L, message.size()), List.of(probe.data(), probe.byteCount()));
        Transfer tooShort = message.withSize(KIB).incoming(local);
        local.post(e -> e.tryReceiveClaimed(probe, tooShort));
        assertEquals(99 * KIB, local.next(1).failure(Errno.ETRUNC).discardedBytes());

        local.post(e -> e.tryReceiveTagged(peer(), communicator, Memory.NONE, 0, 0, 2));
        assertTrue(local.endpoint().cancel(2));
        local.next(2).failure(Errno.ECANCELED);
        remote.sent(message);
        local.peers().remove(peer());
        assertEquals(0, local.peers().size());
    }

    /** A passive-target epoch: take a lock, put, accumulate, and give the lock back. */
    @Rule(
            value = "P2",
            needs = {RMA, ATOMIC, MSG})
    void openMpiBtl() {
        hints = hints.tolerate(BASIC);
        reopen((_, builder) -> builder.option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY));
        RemoteRegion state = remote.share(MemoryKind.NATIVE, 16);
        RemoteRegion window = remote.share(MemoryKind.NATIVE, 64 * KIB);
        long[] former = {-1, -1};
        Memory results = Memory.wrap(former);
        Memory data = local.buffer(MemoryKind.NATIVE, 64 * KIB).fill(1).memory();
        local.post(e -> e.tryCompareAtomic(
                peer(), state, 0, Datatype.UINT64, AtomicOperator.SWAP_IF_EQUAL, 1, 0, results, 0, 1));
        local.next(1).success();
        local.post(e -> e.tryWrite(peer(), window, 0, data, 0, data.byteSize(), 2));
        local.post(e -> e.tryAtomic(peer(), state, 8, Datatype.INT32, AtomicOperator.SUM, 5, 3));
        local.successes(2);
        remote.at(window, buffer -> buffer.check(1));
        local.post(e -> e.tryFetchAtomic(peer(), state, 0, Datatype.UINT64, AtomicOperator.WRITE, 0, results, 8, 4));
        local.next(4).success();
        assertArrayEquals(new long[] {0, 1}, former);
        assertArrayEquals(
                AtomicModel.pack(Datatype.INT64, 0, 5), remote.bytesOf(state).array());
    }

    /** Active messages into a multi-receive buffer, and a window that is flushed by its counter. */
    @Rule(
            value = "P3",
            needs = {RMA, TAGGED, MSG, MULTI_RECV, DIRECTED_RECV, ATOMIC})
    void mpich() {
        need(Ordering.SEND_AFTER_SEND, Ordering.ATOMIC_AFTER_ATOMIC);
        reopen((node, builder) -> Node.Setup.counting(Counted.READ, Counted.WRITE)
                .apply(node, builder)
                .selectiveTransmit()
                .option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY)
                .option(EndpointOption.MIN_MULTI_RECEIVE, 16L * KIB));
        assertTrue(local.domain().maxAtomicCount(AtomicForm.UPDATE, Datatype.DOUBLE, AtomicOperator.SUM) > 0);
        Memory activeMessages = local.allocate(MIB);
        local.post(e -> e.tryReceive(new Transfer()
                .add(activeMessages)
                .with(TransferFlag.MULTI_RECEIVE)
                .with(TransferFlag.COMPLETION)));
        remote.send(local, plain(1, 24), plain(2, 300));
        local.successes(2)
                .forEach(part -> Payload.check(
                        activeMessages.segment().asSlice(part.byteOffset(), part.byteCount()),
                        part.byteCount() == 24 ? 1 : 2));

        RemoteRegion window = remote.share(MemoryKind.NATIVE, 16);
        local.post(e -> e.tryInjectWrite(peer(), window, 0, Memory.wrap(new double[] {7}), 0, 8));
        local.post(e -> e.tryAtomic(
                peer(), window, 8, Datatype.DOUBLE, AtomicOperator.WRITE, Double.doubleToRawLongBits(1), 0));
        local.post(e -> e.tryAtomic(
                peer(), window, 8, Datatype.DOUBLE, AtomicOperator.SUM, Double.doubleToRawLongBits(0.5), 0));
        testbed.driveUntil("the flush", () -> local.counter().value() == 3);
        assertEquals(
                java.nio.DoubleBuffer.wrap(new double[] {7, 1.5}),
                remote.bytesOf(window).asDoubleBuffer());
        assertEquals(List.of(), local.unread());
    }

    /** A buffer written in stripes, each announced by its data; and a control message by an injected write. */
    @Rule(
            value = "P4",
            needs = {MSG, RMA, LOCAL_COMM, REMOTE_COMM, SOURCE})
    void awsOfiNccl() {
        needData(4);
        hints = hints.tolerate(BASIC).tolerate(Mode.MR_LOCAL);
        Node.Setup withoutShm = (_, builder) -> tryOption(builder, EndpointOption.SHARED_MEMORY_PERMITTED, false);
        reopen(withoutShm, withoutShm);
        Address writer = local.address();
        int index = remote.call(node -> node.peer(writer).index());
        stripes(kinds().getLast(), 128 * KIB).forEach(notice -> assertEquals(index, notice.source()));

        RemoteRegion mailbox = remote.share(MemoryKind.NATIVE, 8);
        assertTrue(info.limit(Limit.RMA_INJECT_SIZE) >= 8);
        local.post(e -> e.tryInjectWrite(peer(), mailbox, 0, Memory.wrap(new long[] {9}), 0, 8));
        testbed.driveUntil("the control message", () -> remote.bytesOf(mailbox).getLong() == 9);
    }

    /** Writes four stripes as one batch, checks them, and returns the target's entries. */
    private List<Outcome> stripes(MemoryKind kind, long stripe) {
        RemoteRegion region = remote.share(kind, 4 * stripe);
        MemoryRegion source = local.buffer(kind, 4 * stripe).fill(1).region();
        for (int i = 0; i < 4; i++) {
            Transfer write = transfer(i)
                    .add(source, i * stripe, stripe)
                    .addRemote(region, i * stripe, stripe)
                    .data(i);
            Transfer flagged = i < 3 ? write.with(TransferFlag.MORE) : write;
            local.post(e -> e.tryWrite(flagged));
        }
        local.successes(4);
        List<Outcome> notices = remote.call(node -> node.successes(4));
        assertEquals(
                List.of(0L, 1L, 2L, 3L),
                notices.stream().map(Outcome::data).sorted().toList());
        remote.at(region, buffer -> buffer.check(1));
        return notices;
    }

    /** A server that blocks for the request of a client it has never seen, pulls its bulk data, and answers. */
    @Rule(
            value = "P5",
            needs = {MSG, TAGGED, RMA, DIRECTED_RECV, MULTI_RECV, SOURCE, SOURCE_ERR, AV_USER_ID})
    void mercury() {
        hints = hints.tolerate(BASIC).tolerate(Mode.MR_LOCAL);
        reopen(Node.Setup.PLAIN);
        MemoryRegion requests = local.buffer(MemoryKind.NATIVE, 64 * KIB).region();
        local.post(e -> e.tryReceive(new Transfer().add(requests).context(1).with(TransferFlag.MULTI_RECEIVE)));
        local.setPaused(true);
        List<Outcome> arrivals = new ArrayList<>();
        Future<Integer> blocked =
                inThread(() -> local.queue().await(Outcome.recorder(arrivals::add), 1, Duration.ofDays(1)));
        RemoteRegion bulk = remote.share(MemoryKind.NATIVE, MIB, RemoteAccess.READ);
        remote.at(bulk, buffer -> buffer.fill(1));
        String server = local.address().toText();
        remote.run(node -> node.post(e ->
                e.trySend(new Transfer().peer(node.peer(Address.parse(server))).add(Memory.wrap(bulk.toBytes())))));
        testbed.join(blocked);
        local.setPaused(false);

        Outcome request = arrivals.getFirst().failure(Errno.EADDRNOTAVAIL);
        Peer client = local.peers().insert(requireNonNull(request.sourceAddress()));
        local.peers().setUserId(client, 77);
        RemoteRegion handle = RemoteRegion.fromBytes(requests.segment()
                .asSlice(request.byteOffset(), request.byteCount())
                .toArray(JAVA_BYTE));
        Buffer copy = local.buffer(MemoryKind.NATIVE, MIB);
        local.post(e -> e.tryRead(client, handle, 0, copy.region(), 0, MIB, 2));
        local.next(2).success();
        copy.check(1);
        local.transfer(remote, Message.tagged(3, 16));
        assertTrue(local.endpoint().cancel(1));
        local.next(1).failure(Errno.ECANCELED);
        local.peers().remove(client);
    }

    /** Puts and atomics on a symmetric heap whose owner only waits for its counter, with no entry anywhere. */
    @Rule(
            value = "P6",
            needs = {RMA, ATOMIC, RMA_EVENT, FENCE})
    void sandiaOpenShmem() {
        demand(
                "automatic progress",
                isOffered(hints.progress(Progress.AUTO)),
                hints.progress(Progress.AUTO).tolerate(BASIC));
        reopen(
                (node, builder) -> Node.Setup.counting(Counted.WRITE)
                        .apply(node, builder)
                        .selectiveTransmit()
                        .option(EndpointOption.COMPLETION_LEVEL, CompletionLevel.DELIVERY),
                Node.Setup.counting(Counted.REMOTE_WRITE));
        RemoteRegion heap = remote.share(MemoryKind.ALLOCATED, 64 * KIB);
        RemoteRegion signal = remote.share(MemoryKind.ALLOCATED, 8);
        remote.setPaused(true);
        Memory data = local.buffer(MemoryKind.NATIVE, 64 * KIB).fill(1).memory();
        local.post(e -> e.tryWrite(peer(), heap, 0, data, 0, data.byteSize(), 0));
        local.post(e -> e.tryAtomic(transfer(0)
                .add(Memory.wrap(new long[] {1}))
                .addRemote(signal, 0, 8)
                .with(TransferFlag.FENCE)));
        local.post(e -> e.tryInjectAtomic(peer(), signal, 0, Datatype.UINT64, AtomicOperator.SUM, 1));
        assertTrue(testbed.join(inThread(() -> local.counter().await(3, Duration.ofDays(1)))), "the quiet");
        assertTrue(remote.<Boolean>call(node -> node.counter().await(3, Testbed.PATIENCE)));
        remote.at(heap, buffer -> buffer.check(1));
        assertEquals(2, remote.bytesOf(signal).getLong());
        assertEquals(List.of(), local.unread());
    }

    /** A rail on a domain that is chosen by name, a batch of writes, and then a notification. */
    @Rule(
            value = "P7",
            needs = {MSG, RMA, LOCAL_COMM, REMOTE_COMM})
    void nixl() {
        needData(4);
        hints = hints.tolerate(BASIC).tolerate(Mode.MR_LOCAL).domain(info.domainName());
        reopen((_, builder) -> tryOption(builder, EndpointOption.RNR_RETRY, 7L));
        stripes(kinds().getLast(), MIB);
        local.transfer(remote, plain(5, 200));
    }
}
