package io.jfabric.net;

import io.jfabric.net.builtin.Origin;
import io.jfabric.net.device.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints that have had one queue pair of a card that has no connections.
 *
 * @param <P> the device's paths
 */
final class Owners<P extends Path> implements Origin {
    /** A queue pair is rarely reused so often while one endpoint lives, and each owner costs that endpoint memory. */
    private static final int MAX_STRANGERS = 1024;

    private final Map<Integer, P> byConnectionId = new HashMap<>();
    private final IntFunction<P> newPath;
    private @Nullable P latest;
    private int latestId;

    /** Makes a list without owners. */
    public Owners(IntFunction<P> newPath) {
        this.newPath = newPath;
    }

    /** Returns the path to an owner that this side wants to reach. */
    public P pathTo(int connectionId) {
        P path = byConnectionId.computeIfAbsent(connectionId, newPath::apply);
        if (latest == null) {
            latest = path;
            latestId = connectionId;
        }
        return path;
    }

    @Override
    public @Nullable P owner(int connectionId) {
        if (latest == null || connectionId != latestId) {
            if (byConnectionId.size() >= MAX_STRANGERS && !byConnectionId.containsKey(connectionId)) {
                return null;
            }
            latest = pathTo(connectionId);
            latestId = connectionId;
        }
        return latest;
    }

    @Override
    public @Nullable P latestOwner() {
        return latest;
    }
}
