package io.jfabric.core.waiting;

import io.jfabric.os.Descriptor;
import io.jfabric.os.SocketLoop;
import org.jspecify.annotations.Nullable;

/** A domain's thread for the waits that the kernel cannot end itself. Most domains never start it. */
public final class Relay implements AutoCloseable {
    private @Nullable SocketLoop loop;

    /** Makes a relay without a thread. */
    public Relay() {}

    synchronized SocketLoop loop() {
        if (loop == null) {
            loop = new SocketLoop("jfabric-relay");
        }
        return loop;
    }

    synchronized void forget(Descriptor descriptor) {
        if (loop != null) {
            loop.forget(descriptor);
        }
    }

    /** Ends the thread, after all that could be waited on has been closed. */
    @Override
    public void close() {
        SocketLoop running;
        synchronized (this) {
            running = loop;
        }
        if (running != null) {
            running.close();
        }
    }
}
