package io.jfabric.net.builtin;

import io.jfabric.os.SocketLoop;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Time, as a device and its engine see it. A simulation has its own. */
public interface Clock {
    /** See {@link System#nanoTime()}. */
    long nanoTime();

    /** Has the domain's thread run an action after a pause. Any thread may call this. */
    void after(Duration pause, Runnable action);

    /** See {@link SocketLoop#timer}. */
    Runnable timer(Duration pause, Runnable action);

    /** Lets some time pass. */
    void sleep(long nanos);

    /** The machine's clock, with the thread of a socket loop. */
    class Real implements Clock {
        protected final SocketLoop loop;

        /** Uses a loop, which the caller closes. */
        public Real(SocketLoop loop) {
            this.loop = loop;
        }

        @Override
        public final long nanoTime() {
            return System.nanoTime();
        }

        @Override
        public final void after(Duration pause, Runnable action) {
            loop.after(pause, action);
        }

        @Override
        public final Runnable timer(Duration pause, Runnable action) {
            return loop.timer(pause, action);
        }

        @Override
        public final void sleep(long nanos) {
            LockSupport.parkNanos(nanos);
        }
    }
}
