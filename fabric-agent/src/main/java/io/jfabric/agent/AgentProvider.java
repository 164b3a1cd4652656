package io.jfabric.agent;

import java.io.IOException;
import java.net.ProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import org.jspecify.annotations.Nullable;
import sun.nio.ch.SelectorProviderImpl;

/** The JVM's provider. It is of the JDK's own kind, because {@code jdk.nio.Channels} works with no other. */
final class AgentProvider extends SelectorProviderImpl {
    private final SelectorProvider fabric;

    AgentProvider(SelectorProvider fabric) {
        this.fabric = fabric;
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        return fabric.openSelector();
    }

    @Override
    public SocketChannel openSocketChannel() throws IOException {
        return fabric.openSocketChannel();
    }

    @Override
    public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
        return fabric.openSocketChannel(family);
    }

    @Override
    public ServerSocketChannel openServerSocketChannel() throws IOException {
        return fabric.openServerSocketChannel();
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
        return fabric.openServerSocketChannel(family);
    }

    @Override
    public @Nullable Channel inheritedChannel() throws IOException {
        return fabric.inheritedChannel();
    }
}
