package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Capability;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.Counter;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Progress;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Section W: blocking waits, threads and automatic progress. A waiter has its node to itself. */
abstract class WaitingRules extends Rules {
    private static final Duration FOR_EVER = Duration.ofDays(1);
    private static final long STILL_NANOS = 200_000;

    WaitingRules() {
        super(Capability.MSG);
    }

    /** Starts a thread on a wait, and returns once it sleeps or has ended. */
    private <T> Future<T> asleep(Thread.Builder kind, Callable<T> wait, Consumer<Thread> then) {
        local.setPaused(true);
        FutureTask<T> task = new FutureTask<>(wait);
        Thread thread = kind.start(task);
        testbed.driveUntil("the waiter to sleep", () -> task.isDone() || isAsleep(thread));
        then.accept(thread);
        return task;
    }

    /** A thread that sleeps in the kernel counts as runnable, but uses no processor time. */
    private static boolean isAsleep(Thread thread) {
        if (thread.getState() == Thread.State.TIMED_WAITING || thread.getState() == Thread.State.WAITING) {
            return true;
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long used = threads.getThreadCpuTime(thread.threadId());
        LockSupport.parkNanos(STILL_NANOS);
        ThreadInfo state = threads.getThreadInfo(thread.threadId());
        return state != null && state.isInNative() && threads.getThreadCpuTime(thread.threadId()) == used;
    }

    private <T> Future<T> asleep(Callable<T> wait) {
        return asleep(Thread.ofPlatform().daemon(), wait, _ -> {});
    }

    private int awaitEntry() throws InterruptedException {
        return local.queue().await(_ -> {}, 1, FOR_EVER);
    }

    @Rule("W1")
    void aSleeperWakesForWhatArrivesAndForWhatThePeerFinishes() {
        for (long size : new long[] {8, 8, 40 * KIB, 3 * MIB}) {
            for (MemoryKind kind : List.of(MemoryKind.NATIVE, MemoryKind.HEAP)) {
                Message in = plain(1, size).in(kind);
                local.receive(in);
                Future<Integer> receiver = asleep(this::awaitEntry);
                remote.send(local, in);
                assertEquals(1, testbed.join(receiver));
                in.checkBytes(local);

                Message out = plain(2, size).in(kind).at(CompletionLevel.DELIVERY);
                remote.setPaused(true);
                remote.receive(out);
                local.send(remote, out);
                Future<Integer> sender = asleep(this::awaitEntry);
                remote.setPaused(false);
                assertEquals(1, testbed.join(sender));
                remote.received(out);
            }
        }
    }

    @Rule(value = "W1", needs = Capability.RMA)
    void aSleeperServesAccessesAndWakesAtItsCount() {
        reopen(Node.Setup.counting(Counted.RECEIVE));
        RemoteRegion region = local.share(MemoryKind.NATIVE, MIB);
        local.at(region, buffer -> buffer.fill(1));
        local.receive(plain(1, 8), plain(1, 8));
        Future<Boolean> waiter = asleep(() -> local.counter().await(2, FOR_EVER));
        remote.send(local, plain(1, 8));
        remote.run(node -> {
            Buffer copy = node.buffer(MemoryKind.HEAP, MIB);
            node.post(e -> e.tryRead(node.peer(region.owner()), region, 0, copy.memory(), 0, MIB, 2));
            node.next(2).success();
            copy.check(1);
        });
        assertFalse(waiter.isDone());
        remote.send(local, plain(1, 8));
        assertTrue(testbed.join(waiter));
    }

    @Rule("W2")
    void aWaitEndsAtItsTimeOutOnASignalAndOnAnInterrupt() throws InterruptedException {
        long start = System.nanoTime();
        assertEquals(0, local.queue().await(_ -> {}, 1, Duration.ofMillis(20)));
        assertTrue(System.nanoTime() - start >= 20_000_000, "the wait ended early");

        assertEquals(
                0,
                testbed.join(asleep(
                        Thread.ofPlatform().daemon(),
                        this::awaitEntry,
                        _ -> local.queue().signal())));
        local.queue().signal();
        assertEquals(0, testbed.join(inThread(this::awaitEntry)));
        testbed.join(asleep(
                Thread.ofPlatform().daemon(),
                () -> assertThrows(InterruptedException.class, this::awaitEntry),
                Thread::interrupt));

        Counter counter = local.domain().openCounter();
        assertFalse(testbed.join(
                asleep(Thread.ofPlatform().daemon(), () -> counter.await(1, FOR_EVER), _ -> counter.signal())));
    }

    @Rule(value = "W3", once = true)
    void anIdleWaiterUsesUnderOnePerCentOfACore() throws InterruptedException {
        local.transfer(remote, plain(1, 8));
        remote.transfer(local, plain(2, 8));
        local.receive(plain(3, 8));
        local.queue().await(_ -> {}, 1, Duration.ofMillis(50)); // loads the classes

        // One wait may pay for code that runs for the first time, but a waiter that spins pays in each.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long bound = 10_000_000;
        long least = Long.MAX_VALUE;
        for (int waits = 0; waits < 5 && least >= bound; waits++) {
            long before = threads.getCurrentThreadCpuTime();
            assertEquals(0, local.queue().await(_ -> {}, 1, Duration.ofSeconds(1)));
            least = Math.min(least, threads.getCurrentThreadCpuTime() - before);
        }
        assertTrue(least < bound, "each wait of 1 s took at least " + least + " ns of processor time");
    }

    @Rule(value = "W4", once = true)
    void virtualThreadsThatWaitGiveUpTheirCarriers() {
        int count = 4 * Runtime.getRuntime().availableProcessors();
        Message[] messages = Message.many(count, i -> plain(i, 0));
        local.receive(messages);
        List<Future<Integer>> waiters = Stream.of(messages)
                .map(_ -> asleep(Thread.ofVirtual(), this::awaitEntry, _ -> {}))
                .toList();
        remote.send(local, messages);
        assertEquals(count, waiters.stream().mapToInt(testbed::join).sum());
    }

    @Rule(value = "W5", needs = Capability.RMA)
    void withAutomaticProgressATargetNeedNotCall() {
        demand("automatic progress", isOffered(hints.progress(Progress.AUTO)), hints.progress(Progress.AUTO));
        reopen(Node.Setup.PLAIN);
        Message message = plain(1, MIB).at(CompletionLevel.DELIVERY);
        remote.setPaused(true);
        remote.receive(message);
        RemoteRegion region = remote.share(MemoryKind.HEAP, MIB);
        local.send(remote, message);
        local.sent(message);
        Memory source = local.buffer(MemoryKind.HEAP, MIB).fill(2).memory();
        local.post(e ->
                e.tryWrite(transfer(2).add(source).addRemote(region, 0, MIB).level(CompletionLevel.DELIVERY)));
        local.next(2).success();
        remote.run(message::checkBytes);
        remote.at(region, buffer -> buffer.check(2));

        try (Arena confined = Arena.ofConfined()) {
            assertThrows(
                    IllegalArgumentException.class,
                    () -> local.endpoint().tryReceive(Memory.wrap(confined.allocate(8)), 0, 8, 3));
        }
    }

    @Rule(value = "W6", once = true)
    void threadsThatShareASafeEndpointLoseNothing() {
        int each = 2000;
        Peer peer = peer();
        Set<Long> completed = ConcurrentHashMap.newKeySet();
        CompletionHandler handler = done -> assertTrue(completed.add(done.context()), "an operation has ended twice");
        local.setPaused(true);
        List<Future<Boolean>> senders = IntStream.range(0, 4)
                .mapToObj(thread -> inThread(() -> {
                    for (long id = (long) thread * each; id < (thread + 1L) * each; id++) {
                        while (!local.endpoint().trySend(peer, Memory.wrap(new long[] {id}), 0, 8, id)) {
                            local.queue().await(handler, 8, Duration.ofMillis(1));
                        }
                        local.queue().poll(handler, 2);
                    }
                    while (completed.size() < 4 * each) {
                        local.queue().await(handler, 8, Duration.ofMillis(1));
                    }
                    return true;
                }))
                .toList();
        long[] arrived = remote.call(node -> {
            long[] ids = new long[4 * each];
            Memory memory = Memory.wrap(ids);
            LongStream.range(0, ids.length).forEach(i -> node.post(e -> e.tryReceive(memory, 8 * i, 8, i)));
            node.successes(ids.length);
            return ids;
        });
        senders.forEach(testbed::join);
        assertArrayEquals(
                LongStream.range(0, 4L * each).toArray(),
                LongStream.of(arrived).sorted().toArray());
    }
}
