package io.jfabric.standin;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.AtomicOperator;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * An endpoint that a fuzzer plays a peer of. It has work of every kind for that peer, and memory that must not change.
 */
public final class Victim implements CompletionHandler, AutoCloseable {
    /** Held here, or the logging would forget its level. */
    private static final Logger LOG = Logger.getLogger("io.jfabric");

    private static final int SIZE = 32 << 10;
    private static final int GUARD = 64;
    private static final long MOST_STAGED = 16 << 20;
    private static final byte FILL = 0x5a;

    /** Guards, around: the region that peers may write, the local buffer, and the region that they may only read. */
    private static final MemorySegment MEMORY =
            Arena.global().allocate(3 * SIZE + 4 * GUARD, GUARD).fill(FILL);

    private static final MemorySegment UNCHANGED =
            Arena.global().allocate(SIZE + 2 * GUARD).fill(FILL);

    public final Endpoint endpoint;
    public final RemoteRegion writable;
    public final RemoteRegion readable;
    private final AddressVector peers;
    private final CompletionQueue completions;
    private final List<MemoryRegion> regions;
    private final Memory buffer = part(1);
    private final Set<Long> pending = new HashSet<>();
    private long lastContext;

    /** Opens an endpoint, and silences the warnings that bad peers cause. */
    public Victim(Domain domain) {
        LOG.setLevel(java.util.logging.Level.SEVERE);
        LOG.setFilter(error -> {
            Runtime.getRuntime().halt(report(error)); // one of the provider's own threads has failed
            return true;
        });
        peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(4);
        endpoint = domain.endpoint().bind(peers).bind(completions).enable();
        regions = List.of(domain.register(part(0)), domain.register(part(2)));
        writable = endpoint.share(regions.get(0), RemoteAccess.values());
        readable = endpoint.share(regions.get(1), RemoteAccess.READ);
    }

    private static int report(LogRecord error) {
        new AssertionError(error.getMessage(), error.getThrown()).printStackTrace(System.err);
        return 1;
    }

    private static Memory part(int index) {
        return Memory.wrap(MEMORY.asSlice(GUARD + (long) index * (SIZE + GUARD), SIZE));
    }

    /** Returns what a peer with whom both regions are shared knows of them. */
    public long[] secrets() {
        return new long[] {
            writable.key(),
            readable.key(),
            writable.deviceKey(),
            readable.deviceKey(),
            writable.baseAddress(),
            readable.baseAddress(),
            writable.baseAddress() + SIZE - 8,
            SIZE
        };
    }

    /** Posts one operation to a peer, or a receive. */
    public void post(FuzzInput input, Address address) {
        Peer peer = peers.insert(address);
        RemoteRegion theirs =
                RemoteRegion.of(address, SIZE, Set.of(RemoteAccess.values()), 0, 1, 1, (byte) (input.next() & 15));
        long length = Math.floorMod(input.word(), SIZE);
        long context = ++lastContext;
        Transfer transfer = new Transfer()
                .peer(peer)
                .add(buffer, 0, length)
                .context(context)
                .level(List.of(CompletionLevel.values()).get(input.next() % 3));
        pending.add(context);
        boolean accepted = switch (input.next() % 7) {
            case 0 -> endpoint.tryReceive(transfer);
            case 1 -> endpoint.tryReceiveTagged(transfer.peer(null).ignore(-1));
            case 2 ->
                endpoint.tryReceive(transfer.clear()
                        .add(buffer)
                        .with(TransferFlag.MULTI_RECEIVE)
                        .context(-context));
            case 3 -> endpoint.trySend(transfer);
            case 4 -> endpoint.tryWrite(transfer.addRemote(theirs, 0, length));
            case 5 -> endpoint.tryRead(transfer.addRemote(theirs, 0, length));
            default ->
                endpoint.tryFetchAtomic(peer, theirs, 0, Datatype.INT64, AtomicOperator.SUM, 1, buffer, 0, context);
        };
        if (!accepted) {
            pending.remove(context);
        }
    }

    /** Drives progress. */
    public void poll() {
        completions.poll(this, Integer.MAX_VALUE);
    }

    @Override
    public void onCompletion(Completion done) {
        boolean ends = done.context() > 0 || done.is(CompletionFlag.RELEASE);
        if ((ends && !pending.remove(Math.abs(done.context()))) || done.byteCount() < 0 || done.byteCount() > SIZE) {
            throw new AssertionError("an entry is false, or has come twice: " + done);
        }
    }

    @Override
    public void onError(FailedCompletion failure) {
        onCompletion(failure);
    }

    /**
     * Closes the endpoint, and fails unless every operation has ended once and no memory was touched that should not
     * be.
     */
    @Override
    public void close() {
        long staged = endpoint.statistics().stagedBytes();
        endpoint.close();
        poll();
        completions.close();
        peers.close();
        regions.forEach(MemoryRegion::close);
        if (!pending.isEmpty() || staged > MOST_STAGED) {
            throw new AssertionError("operations " + pending + " never ended, or " + staged + " bytes were held");
        }
        if (!isUnchanged(0, GUARD)
                || !isUnchanged(GUARD + SIZE, GUARD)
                || !isUnchanged(2 * (GUARD + SIZE), SIZE + 2 * GUARD)) {
            throw new AssertionError("memory has been written that no peer may write");
        }
    }

    private static boolean isUnchanged(long offset, long length) {
        return MEMORY.asSlice(offset, length).mismatch(UNCHANGED.asSlice(0, length)) < 0;
    }
}
