package io.jfabric.netty;

import io.jfabric.streams.StreamLoop;
import io.netty.channel.ChannelException;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * The I/O of an event loop that serves {@link FabricSocketChannel}s and {@link FabricServerSocketChannel}s. It polls for a moment
 * after traffic, and then sleeps on its fabrics and its sockets together.
 */
public final class FabricIoHandler implements IoHandler {
    private static final InternalLogger LOG = InternalLoggerFactory.getInstance(FabricIoHandler.class);
    private static final long PAUSE_AFTER_FAILURE_NANOS = 100_000_000;

    private final ThreadAwareExecutor executor;
    private final StreamLoop loop;
    private final Set<Registration> registrations = new HashSet<>();

    private FabricIoHandler(ThreadAwareExecutor executor, Map<String, String> settings) {
        this.executor = executor;
        try {
            loop = StreamLoop.open(settings);
        } catch (IOException e) {
            throw new ChannelException("cannot open an event loop", e);
        }
    }

    /** Returns the factory to give an event loop group, with the settings of the system properties and the environment. */
    public static IoHandlerFactory newFactory() {
        return newFactory(Map.of());
    }

    /** Returns a factory with settings, such as {@code FI_STREAMS_PATHS}, that take precedence over the system properties
     * and the environment. If one is wrong, making the group fails. */
    public static IoHandlerFactory newFactory(Map<String, String> settings) {
        Map<String, String> copy = Map.copyOf(settings);
        return executor -> new FabricIoHandler(executor, copy);
    }

    @Override
    public int run(IoHandlerContext context) {
        try {
            int events = loop.run(context.canBlock() ? context.delayNanos(System.nanoTime()) : 0);
            if (events == 0) {
                boolean _ = Thread.interrupted(); // which would otherwise end every later sleep at once
            }
            return events;
        } catch (IOException | RuntimeException e) {
            LOG.warn("The event loop has failed, and goes on.", e);
            LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
            return 0;
        }
    }

    @Override
    public IoRegistration register(IoHandle handle) throws IOException {
        if (!(handle instanceof FabricIoHandle own)) {
            throw new IllegalArgumentException(
                    "a fabric event loop cannot serve " + handle.getClass().getName());
        }
        own.attach(loop);
        Registration registration = new Registration(own);
        registrations.add(registration);
        return registration;
    }

    @Override
    public void wakeup() {
        if (!executor.isExecutorThread(Thread.currentThread())) {
            loop.wakeup();
        }
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return FabricIoHandle.class.isAssignableFrom(handleType);
    }

    @Override
    public void prepareToDestroy() {
        List.copyOf(registrations).forEach(registration -> registration.handle.close());
    }

    @Override
    public void destroy() {
        try {
            loop.close();
        } catch (IOException e) {
            LOG.warn("The event loop has failed to close.", e);
        }
    }

    /** A channel talks to its stream directly, so this only tells the loop which channels to close. */
    private final class Registration implements IoRegistration {
        private final FabricIoHandle handle;

        Registration(FabricIoHandle handle) {
            this.handle = handle;
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Netty's signature
        public <T> T attachment() {
            return (T) loop;
        }

        @Override
        public long submit(IoOps operations) {
            throw new UnsupportedOperationException("a fabric channel sets its own interest");
        }

        @Override
        public boolean isValid() {
            return registrations.contains(this);
        }

        @Override
        public boolean cancel() {
            return registrations.remove(this);
        }
    }
}
