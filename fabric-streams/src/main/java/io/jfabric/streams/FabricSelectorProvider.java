package io.jfabric.streams;

import io.jfabric.streams.meeting.StreamSettings;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channel;
import java.nio.channels.DatagramChannel;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes TCP channels whose bytes move to a fabric once they are busy, and selectors for them. A program cannot tell
 * them from the JDK's, except by their speed. The selectors also take the JDK's channels, such as those for UDP.
 *
 * {@snippet :
 * SelectorProvider provider = FabricSelectorProvider.create(Map.of());
 * try (Selector selector = provider.openSelector(); SocketChannel channel = provider.openSocketChannel()) {
 *     channel.connect(new InetSocketAddress("localhost", 7000));
 *     channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
 * }
 * }
 */
public final class FabricSelectorProvider extends SelectorProvider {
    final SelectorProvider jdk;
    final StreamSettings settings;

    private FabricSelectorProvider(SelectorProvider jdk, StreamSettings settings) {
        this.jdk = jdk;
        this.settings = settings;
    }

    /**
     * Returns a provider that logs each stream's path to the logger {@code io.jfabric.streams}, at the level DEBUG.
     *
     * @param settings such as {@code FI_STREAMS_PATHS}, which take precedence over the system properties and the
     *     environment. A channel takes those of the selector that it was last registered with
     * @throws RuntimeException if a setting is wrong
     */
    public static FabricSelectorProvider create(Map<String, String> settings) {
        return create(settings, new DebugLog());
    }

    /** Returns a provider that gives those sentences to a consumer instead. */
    public static FabricSelectorProvider create(Map<String, String> settings, Consumer<String> log) {
        SelectorProvider jdk = SelectorProvider.provider();
        return new FabricSelectorProvider(jdk, StreamSettings.of(settings, jdk, log));
    }

    @Override
    public FabricChannel openSocketChannel() throws IOException {
        return new FabricChannel(this, jdk.openSocketChannel(), false);
    }

    @Override
    public SocketChannel openSocketChannel(ProtocolFamily family) throws IOException {
        SocketChannel plain = jdk.openSocketChannel(family);
        return family.equals(StandardProtocolFamily.UNIX) ? plain : new FabricChannel(this, plain, false);
    }

    @Override
    public ServerSocketChannel openServerSocketChannel() throws IOException {
        return new FabricServerChannel(this, jdk.openServerSocketChannel());
    }

    @Override
    public ServerSocketChannel openServerSocketChannel(ProtocolFamily family) throws IOException {
        ServerSocketChannel plain = jdk.openServerSocketChannel(family);
        return family.equals(StandardProtocolFamily.UNIX) ? plain : new FabricServerChannel(this, plain);
    }

    @Override
    public AbstractSelector openSelector() throws IOException {
        return new FabricSelector(this);
    }

    @Override
    public DatagramChannel openDatagramChannel() throws IOException {
        return jdk.openDatagramChannel();
    }

    @Override
    public DatagramChannel openDatagramChannel(ProtocolFamily family) throws IOException {
        return jdk.openDatagramChannel(family);
    }

    @Override
    public Pipe openPipe() throws IOException {
        return jdk.openPipe();
    }

    @Override
    public @Nullable Channel inheritedChannel() throws IOException {
        return jdk.inheritedChannel();
    }
}
