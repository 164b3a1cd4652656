package io.jfabric.conformance.harness;

import static java.util.Objects.requireNonNull;

import io.jfabric.Hints;
import java.io.Serializable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The program of a {@link Child}. It runs what its parent sends, and ends when its standard input does. */
final class ChildMain {
    /** The request to close all that is open. */
    static final String CLOSE = "close";

    /** The request to do that, and open a new node. */
    record Open(Hints hints, Node.Setup setup) implements Serializable {}

    private static final int SPINS = 1000;
    private static final long NAP_NANOS = 50_000;

    private final Testbed testbed = new Testbed();
    private @Nullable Node node;

    private ChildMain() {}

    public static void main(String[] arguments) {
        Pipe pipe = new Pipe(System.in, System.out);
        System.setOut(System.err);
        new ChildMain().serve(pipe);
    }

    private void serve(Pipe pipe) {
        while (true) {
            for (int idle = 0; !pipe.isReady(); idle = testbed.drive() ? 0 : idle + 1) {
                if (idle > SPINS || node == null) {
                    LockSupport.parkNanos(NAP_NANOS);
                }
            }
            Object request = pipe.take();
            if (request == null) {
                return;
            }
            pipe.send(answer(request));
        }
    }

    private Object answer(Object request) {
        if (request instanceof Throwable unreadable) {
            return unreadable;
        }
        try {
            if (request instanceof Partner.Task<?> task) {
                return task.call(requireNonNull(node));
            }
            testbed.close();
            node = request instanceof Open(Hints hints, Node.Setup setup) ? testbed.open(hints, setup) : null;
            return node == null ? CLOSE : node.address();
        } catch (Throwable thrown) {
            return thrown;
        }
    }
}
