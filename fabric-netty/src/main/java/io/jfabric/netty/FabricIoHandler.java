package io.jfabric.netty;

import io.jfabric.streams.FabricSelectorProvider;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.nio.NioIoHandler;
import java.util.Map;

/** Makes event loops that serve {@link FabricSocketChannel}s and {@link FabricServerSocketChannel}s, and all of Netty's NIO channels. */
public final class FabricIoHandler {
    /** Netty makes a channel before it knows its loop. The channel takes the loop's settings when it is registered. */
    static final FabricSelectorProvider UNREGISTERED =
            FabricSelectorProvider.create(Map.of("FI_STREAMS_PATHS", "socket"));

    private FabricIoHandler() {}

    /** Returns the factory to give an event loop group, with the settings of the system properties and the environment. */
    public static IoHandlerFactory newFactory() {
        return newFactory(Map.of());
    }

    /**
     * Returns a factory with settings, such as {@code FI_STREAMS_PATHS}, that take precedence over the system properties
     * and the environment. If one is wrong, this throws.
     */
    public static IoHandlerFactory newFactory(Map<String, String> settings) {
        return NioIoHandler.newFactory(FabricSelectorProvider.create(settings));
    }
}
