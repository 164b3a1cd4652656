package io.jfabric.fabtests.soak;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A worker's endpoint and shared regions, and the book in which every accepted operation must end exactly once. */
final class WorkerEndpoint implements CompletionHandler {
    /** What is done when an operation ends, which for a failure is a {@link FailedCompletion}. */
    private record Entry(Consumer<Completion> onEnd, long since) {}

    private static final int ARRAYS = 6;

    final Domain domain;
    final int id;
    final AddressVector peers;
    final CompletionQueue completions;
    final Endpoint endpoint;

    /** The numbers that have come as the data of writes, by the writer's address. */
    final Map<Address, Tally> writes = new ConcurrentHashMap<>();

    /** What takes the entries of multi-receive buffers, which have negative contexts. */
    volatile Consumer<Completion> onNote = _ -> {};

    /** The arrays that buffers borrow. They are always there, so that the size of the heap shows a leak. */
    final Queue<Memory> arrays = new ConcurrentLinkedQueue<>();

    private final List<RemoteRegion> regions;
    private final Map<Long, Entry> pending = new ConcurrentHashMap<>();
    private final AtomicLong contexts = new AtomicLong();
    private final AtomicLong ended = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();

    WorkerEndpoint(Domain domain, int id) {
        this.domain = domain;
        this.id = id;
        Stream.generate(() -> Memory.wrap(new byte[MessageTraffic.LONGEST]))
                .limit(ARRAYS)
                .forEach(arrays::add);
        peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(4);
        endpoint = domain.endpoint().bind(peers).bind(completions).enable();
        regions = Stream.of(
                        domain.allocate(Accesses.REGION_BYTES),
                        domain.register(Memory.wrap(Arena.global().allocate(Accesses.REGION_BYTES, Long.BYTES))),
                        domain.register(Memory.wrap(new long[Accesses.REGION_BYTES / Long.BYTES])))
                .map(region -> endpoint.share(region, RemoteAccess.values()))
                .toList();
    }

    /** Returns the id, the address and the regions, as words. */
    String card() {
        return id + " " + endpoint.address().toText() + " "
                + regions.stream().map(RemoteRegion::toText).collect(Collectors.joining(" "));
    }

    /** Tries a post with a new context, and returns that; or 0 if the post is refused. */
    long post(LongPredicate attempt, Consumer<Completion> onEnd) {
        long context = contexts.incrementAndGet();
        pending.put(context, new Entry(onEnd, System.nanoTime()));
        if (attempt.test(context)) {
            return context;
        }
        if (pending.remove(context) == null) {
            throw new TestFailure("a post that was refused has ended");
        }
        return 0;
    }

    @Override
    public void onCompletion(Completion done) {
        if (done.is(CompletionFlag.REMOTE_WRITE)) {
            Peer writer = done.source();
            Tally tally = writer == null ? null : writes.get(writer.address());
            if (tally != null) { // or else it has been forgotten
                tally.add(done.data());
            }
            return;
        }
        Entry entry = done.context() < 0 ? new Entry(onNote, 0) : pending.remove(done.context());
        if (entry == null) {
            throw new TestFailure("an operation has ended twice, or was never posted: " + done);
        }
        ended.incrementAndGet();
        entry.onEnd().accept(done);
    }

    @Override
    public void onError(FailedCompletion failure) {
        failed.addAndGet(failure.errno() == Errno.ECANCELED ? 0 : 1);
        if (!failure.is(CompletionFlag.INJECT)) {
            onCompletion(failure);
        } else if (failure.errno() != Errno.ECONNRESET && failure.errno() != Errno.ECONNREFUSED) {
            throw failure.toException(); // had its peer been alive, that would miss the message
        }
    }

    void checkNothingHangs() {
        long now = System.nanoTime();
        if (pending.values().stream().anyMatch(entry -> now - entry.since() > Worker.PATIENCE.toNanos())) {
            throw new TestFailure("an operation of worker " + id + " hangs: " + endpoint.dump());
        }
    }

    boolean isIdle() {
        Statistics figures = endpoint.statistics();
        return pending.isEmpty()
                && figures.pendingOperations() + figures.unexpectedMessages() + figures.stagedBytes() == 0;
    }

    String summary() {
        return ended + " operations ended (" + failed + " failed with a dead peer)";
    }
}
