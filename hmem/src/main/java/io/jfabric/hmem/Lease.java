package io.jfabric.hmem;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A driver's hold on a resource, such as pinned memory or an adopted context. Closing the lease releases it. Closing
 * again does nothing.
 */
public final class Lease implements AutoCloseable {
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Runnable release;

    Lease(Runnable release) {
        this.release = release;
    }

    @Override
    public void close() {
        if (closed.compareAndSet(false, true)) {
            release.run();
        }
    }
}
