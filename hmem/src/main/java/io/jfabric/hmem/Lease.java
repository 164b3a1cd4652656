package io.jfabric.hmem;

import java.util.concurrent.atomic.AtomicBoolean;

/** Something that a driver holds until this is closed. Closing again does nothing. */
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
