package io.jfabric.agent;

import io.jfabric.streams.FabricChannel;
import io.jfabric.streams.FabricSelectorProvider;
import io.jfabric.streams.meeting.StreamSettings;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.SocketImpl;
import java.nio.channels.FileChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the agent's options, and puts its parts in place. */
public final class Installer {
    private static final Set<String> OPTIONS = Set.of("nio", "verbose");

    private Installer() {}

    /** Changes nothing unless it can do all. */
    public static void install(String text, Instrumentation jvm) throws Exception {
        List<String> options =
                new ArrayList<>(List.of(text.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)));
        options.removeAll(List.of(""));
        if (!OPTIONS.containsAll(options)) {
            throw new IllegalArgumentException("its options are nio and verbose, not '" + text + "'");
        }
        SelectorProvider jdk = SelectorProvider.provider();
        if (!jdk.getClass().getModule().equals(Object.class.getModule())) {
            throw new IllegalStateException(
                    "the JVM has another SelectorProvider, " + jdk.getClass().getName());
        }
        Consumer<String> log =
                options.contains("verbose") ? message -> System.err.println("jfabric: " + message) : _ -> {};
        FabricSelectorProvider fabric = FabricSelectorProvider.create(Map.of(), log);
        StreamSettings settings = StreamSettings.of(Map.of(), jdk, log);

        Hooks.install(
                jvm,
                new AgentProvider(fabric),
                plain -> new FabricSocketImpl((SocketImpl) plain, settings),
                Installer::transferTo);
        if (options.contains("nio")) {
            jvm.addTransformer(new NettyOnNio());
        }
    }

    /** Takes a file, a position, a count and a target, and returns nothing if the target is not ours. */
    private static @Nullable Object transferTo(Object call) {
        Object[] arguments = (Object[]) call;
        if (!(arguments[3] instanceof FabricChannel channel)) {
            return null;
        }
        try {
            return channel.send(target ->
                    ((FileChannel) arguments[0]).transferTo((Long) arguments[1], (Long) arguments[2], target));
        } catch (IOException e) {
            throw Installer.<RuntimeException>undeclared(e);
        }
    }

    /** The method that has called the hook declares the exception. */
    @SuppressWarnings("unchecked")
    private static <E extends Throwable> RuntimeException undeclared(Throwable failure) throws E {
        throw (E) failure;
    }
}
