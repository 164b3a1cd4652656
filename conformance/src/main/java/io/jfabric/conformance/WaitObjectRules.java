package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.WaitObject;
import io.jfabric.conformance.harness.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The part of section W that is about wait objects. A waiter has its node to itself. */
abstract class WaitObjectRules extends Rules {
    WaitObjectRules() {
        super(Capability.MSG);
    }

    private static Selector selectorOf(WaitObject wait) throws IOException {
        Selector selector = Selector.open();
        wait.channel().register(selector, SelectionKey.OP_READ);
        return selector;
    }

    /** Runs an event loop with no time-out until it has had some entries, and counts how often it blocks. */
    private Future<Integer> eventLoop(WaitObject wait, Selector selector, int entries, AtomicInteger blocks) {
        local.setPaused(true);
        return inThread(() -> {
            int seen = 0;
            while ((seen += local.queue().poll(_ -> {}, entries - seen)) < entries) {
                if (wait.tryWait()) {
                    blocks.incrementAndGet();
                    selector.select(_ -> {});
                }
            }
            return seen;
        });
    }

    private void awaitEntry(WaitObject wait, Selector selector, Runnable cause) {
        AtomicInteger blocks = new AtomicInteger();
        Future<Integer> loop = eventLoop(wait, selector, 1, blocks);
        testbed.driveUntil("the loop to block", () -> blocks.get() > 0 || loop.isDone());
        cause.run();
        assertEquals(1, testbed.join(loop));
    }

    @Rule("W7")
    void aSelectorWakesForWhatArrivesAndForWhatThePeerFinishes() throws IOException {
        WaitObject wait = local.queue().openWaitObject();
        try (Selector selector = selectorOf(wait)) {
            for (long size : new long[] {8, 8, 40 * KIB, 3 * MIB}) {
                Message in = plain(1, size);
                local.receive(in);
                awaitEntry(wait, selector, () -> remote.send(local, in));
                in.checkBytes(local);

                Message out = plain(2, size).at(CompletionLevel.DELIVERY);
                remote.setPaused(true);
                remote.receive(out);
                local.send(remote, out);
                awaitEntry(wait, selector, () -> remote.setPaused(false));
                remote.received(out);
            }
        }
    }

    /** Bursts and pauses of seeded lengths make messages meet each step of going to sleep. */
    @Rule(value = "W7", once = true)
    void noWakeUpIsLost() throws IOException {
        WaitObject wait = local.queue().openWaitObject();
        Address target = local.address();
        SplittableRandom random = new SplittableRandom(1);
        try (Selector selector = selectorOf(wait)) {
            for (int round = 0; round < 100; round++) {
                int count = round % 10 == 0 ? 2000 : 1 + random.nextInt(8);
                long pause = count > 8 ? 0 : random.nextLong(20_000);
                IntStream.range(0, count).forEach(_ -> local.post(e -> e.tryReceive(Memory.NONE, 0, 0, 0)));
                Future<Integer> loop = eventLoop(wait, selector, count, new AtomicInteger());
                remote.run(node -> {
                    for (int i = 0; i < count; i++) {
                        node.post(e -> e.tryInject(node.peer(target), Memory.NONE, 0, 0));
                        for (long start = System.nanoTime(); System.nanoTime() - start < pause; ) {
                            Thread.onSpinWait();
                        }
                    }
                });
                assertEquals(count, testbed.join(loop));
            }
        }
    }

    @Rule("W7")
    void aWaitIsRefusedWhileThereIsAnEntryAndAnIdleChannelFallsQuiet() throws IOException {
        WaitObject wait = local.queue().openWaitObject();
        try (Selector selector = selectorOf(wait)) {
            local.transfer(remote, plain(1, 8));
            local.receive(plain(2, 8));
            local.setPaused(true);
            assertTrue(local.endpoint().cancel(2));
            assertFalse(wait.tryWait());
            local.setPaused(false);
            local.next(2).failure(Errno.ECANCELED);
            testbed.driveUntil("the channel to stay quiet", () -> wait.tryWait() && !isReady(selector, 20));
        }
    }

    private static boolean isReady(Selector selector, long millis) {
        try {
            return selector.select(_ -> {}, millis) > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Rule(value = "W7", once = true)
    void anEntryThatAnotherThreadCausesWakesTheSelector() throws IOException {
        WaitObject wait = local.queue().openWaitObject();
        try (Selector selector = selectorOf(wait)) {
            local.transfer(remote, plain(1, 8));
            awaitEntry(wait, selector, () -> local.send(remote, plain(2, 8)));
        }
    }

    @Rule("W7")
    void closingTheWaitObjectLeavesTheQueueAndClosingTheQueueEndsBoth() {
        WaitObject first = local.queue().openWaitObject();
        WaitObject second = local.queue().openWaitObject();
        first.close();
        first.close();
        assertFalse(first.channel().isOpen());
        assertThrows(IllegalStateException.class, first::tryWait);
        remote.transfer(local, plain(1, 8));

        local.setPaused(true);
        local.queue().close();
        assertFalse(second.channel().isOpen());
        assertThrows(IllegalStateException.class, second::tryWait);
        assertThrows(IllegalStateException.class, () -> local.queue().openWaitObject());
    }
}
