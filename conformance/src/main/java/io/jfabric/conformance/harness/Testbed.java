package io.jfabric.conformance.harness;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The nodes and child processes of one test, which end with it. One thread uses it. */
public final class Testbed implements AutoCloseable {
    /** Only a hang takes this long. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("jfabric.conformance.deadline", 60));

    private static final int SPINS = 500;
    private static final int YIELD_EVERY = 16;
    private static final long NAP_NANOS = 50_000;

    private final Duration patience;
    private final List<Node> nodes = new ArrayList<>();
    private final List<Child> children = new ArrayList<>();

    /** Makes an empty testbed. */
    public Testbed() {
        this(PATIENCE);
    }

    /** Makes an empty testbed, in which a longer wait counts as a hang. */
    public Testbed(Duration patience) {
        this.patience = patience;
    }

    /** Opens a node with a domain of its own. */
    public Node open(Hints hints) {
        return open(hints, Node.Setup.PLAIN);
    }

    /** Opens a node, whose endpoint {@code setup} may bind further or otherwise before it is enabled. */
    public Node open(Hints hints, Node.Setup setup) {
        Node node = new Node(this, Fabric.require(hints), setup);
        nodes.add(node);
        return node;
    }

    /** Starts a process that has a node. */
    public Child spawn(Hints hints, String... jvmOptions) {
        return spawn(hints, _ -> {}, jvmOptions);
    }

    /** Starts a process that has a node, after {@code launch} has seen its command and environment. */
    public Child spawn(Hints hints, Consumer<ProcessBuilder> launch, String... jvmOptions) {
        Child child = new Child(this, launch, List.of(jvmOptions));
        children.add(child);
        child.reopen(hints);
        return child;
    }

    /** Opens a node in a process that outlives this testbed, in place of any that it has. */
    public Child borrow(SpareChild spare, Hints hints, Node.Setup setup) {
        Child child = spare.lendTo(this);
        child.reopen(hints, setup);
        return child;
    }

    /** Waits for the result of another thread, driving the nodes meanwhile. */
    public <T> T join(Future<T> result) {
        driveUntil("another thread", result::isDone);
        if (result.state() == Future.State.FAILED) {
            throw new AssertionError(result.exceptionNow());
        }
        return result.resultNow();
    }

    /** Polls every node that is not paused, once, and tells whether any had something to do. */
    public boolean drive() {
        boolean worked = false;
        for (int i = 0; i < nodes.size(); i++) {
            worked |= nodes.get(i).drive();
        }
        return worked;
    }

    /** Drives the nodes until a condition holds, and fails the test if it never does. */
    @SuppressWarnings("ThreadPriorityCheck") // the other process, and the threads that read from it, may need this core
    public void driveUntil(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (int idle = 0; !condition.getAsBoolean(); idle = drive() ? 0 : idle + 1) {
            if (idle > SPINS) {
                LockSupport.parkNanos(NAP_NANOS);
            } else if (idle % YIELD_EVERY == YIELD_EVERY - 1) {
                Thread.yield();
            }
            if (System.nanoTime() - start > patience.toNanos()) {
                throw new AssertionError("waited " + patience.toSeconds() + " s for " + what);
            }
        }
    }

    /** Drives the nodes until they have long had nothing to do, for a test that something does not happen. */
    public void settle() {
        int[] idle = {0};
        driveUntil("the nodes to fall idle", () -> (idle[0] = drive() ? 0 : idle[0] + 1) > SPINS + 20);
    }

    void forget(Node node) {
        nodes.remove(node);
    }

    @Override
    public void close() {
        children.forEach(Child::kill);
        List.copyOf(nodes).forEach(Node::close);
    }
}
