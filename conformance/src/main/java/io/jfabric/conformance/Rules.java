package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Ordering;
import io.jfabric.Peer;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Testbed;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * What the tests of every section have: a {@link #local} node, and a {@link #remote} one that may be in another
 * process. A lambda that goes to the latter must not capture the test.
 */
abstract class Rules {
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    Testbed testbed;
    Hints hints;
    Info info;
    Node local;
    Partner remote;
    Variant variant;
    private final List<Capability> needs;

    Rules(Capability... needs) {
        this.needs = List.of(needs);
    }

    @BeforeEach
    final void begin(Variant chosen) {
        variant = chosen;
        testbed = new Testbed(variant.suite().patience());
        hints = variant.suite().hints().prefer(Capability.HMEM).threading(Threading.DOMAIN);
        info = Fabric.require(hints);
        if (variant.threading() == Threading.SAFE) {
            demand("SAFE threading", isOffered(hints.threading(Threading.SAFE)), hints.threading(Threading.SAFE));
        }
        Capability[] all =
                Stream.concat(needs.stream(), Stream.of(variant.rule().needs())).toArray(Capability[]::new);
        need(all);
        local = testbed.open(hints);
        remote = openRemote(Node.Setup.PLAIN);
    }

    @AfterEach
    final void end() {
        try {
            variant.spare().takeBack();
        } finally {
            testbed.close();
        }
    }

    /** Adds capabilities to the hints, or skips the test. */
    final void need(Capability... capabilities) {
        boolean advertised =
                Fabric.require(hints.prefer(capabilities)).capabilities().containsAll(List.of(capabilities));
        demand(Arrays.toString(capabilities), advertised, hints.need(capabilities));
    }

    /** Adds orders to the hints, or skips the test. */
    final void need(Ordering... orders) {
        demand(Arrays.toString(orders), info.ordering().containsAll(List.of(orders)), hints.order(orders));
    }

    /**
     * Takes stricter hints. If the provider does not advertise what they ask, it must refuse them, and the test is
     * skipped.
     */
    final void demand(String what, boolean advertised, Hints stricter) {
        if (!advertised) {
            assertErrno(Errno.ENODATA, () -> Fabric.require(stricter));
            org.junit.jupiter.api.Assumptions.abort("not offered, and rightly refused: " + what);
        }
        hints = stricter;
        info = Fabric.require(hints);
    }

    static boolean isOffered(Hints wanted) {
        return !Fabric.getInfo(wanted).isEmpty();
    }

    /** Opens both nodes anew, with the present hints. */
    final void reopen(Node.Setup here, Node.Setup there) {
        testbed.close();
        local = testbed.open(hints, here);
        remote = openRemote(there);
    }

    final void reopen(Node.Setup here) {
        reopen(here, Node.Setup.PLAIN);
    }

    private Partner openRemote(Node.Setup setup) {
        return variant.twoProcesses() ? testbed.borrow(variant.spare(), hints, setup) : testbed.open(hints, setup);
    }

    final Peer peer() {
        return local.peer(remote);
    }

    /** Returns a new transfer to the remote node. */
    final Transfer transfer(long context) {
        return new Transfer().peer(peer()).context(context);
    }

    final List<MemoryKind> kinds() {
        return MemoryKind.usableWith(info);
    }

    /** Returns the sizes one byte below, at and above each of the provider's boundaries, and the smallest. */
    final long[] sizes() {
        return LongStream.concat(
                        LongStream.of(1, 8, 4 * KIB), info.boundaries().stream().mapToLong(Long::longValue))
                .flatMap(size -> LongStream.of(size - 1, size, size + 1))
                .filter(size -> size >= 0 && size <= info.limit(Limit.MESSAGE_SIZE))
                .distinct()
                .sorted()
                .toArray();
    }

    /** Drives both sides until they have long had nothing to do. */
    final void settle() {
        testbed.settle();
        remote.settle();
        testbed.settle();
    }

    /** Fails the test if either side gets an entry that the test has not taken. */
    final void assertNothingMore() {
        settle();
        assertEquals(List.of(), local.unread(), "further entries here");
        assertEquals(List.of(), remote.unread(), "further entries at the peer");
    }

    static void assertErrno(Errno expected, Runnable action) {
        assertEquals(expected, assertThrows(FabricException.class, action::run).errno());
    }

    /** Starts a thread that does not keep the JVM alive. */
    static <T> Future<T> inThread(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }
}
