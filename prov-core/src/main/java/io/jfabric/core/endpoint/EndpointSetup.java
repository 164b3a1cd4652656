package io.jfabric.core.endpoint;

import io.jfabric.Counted;
import io.jfabric.Info;
import io.jfabric.Progress;
import io.jfabric.Threading;
import io.jfabric.core.Options;
import io.jfabric.core.Region;
import io.jfabric.core.completion.DefaultCompletionQueue;
import io.jfabric.core.completion.DefaultCounter;
import io.jfabric.core.peer.AddressTable;
import io.jfabric.core.waiting.ProgressThread;
import io.jfabric.core.waiting.Waitable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that an endpoint is bound to.
 *
 * @param drivers the further queues that drive it in the background
 * @param transmitDefaults the flags of every outgoing operation that does not say otherwise
 * @param receiveDefaults the same for receives
 * @param options the value of every option that the provider knows
 */
public record EndpointSetup(
        Info info,
        Region.Owner domain,
        AddressTable peers,
        DefaultCompletionQueue transmitQueue,
        DefaultCompletionQueue receiveQueue,
        Map<Counted, DefaultCounter> counters,
        List<DefaultCompletionQueue> drivers,
        @Nullable ProgressThread progressThread,
        long transmitDefaults,
        long receiveDefaults,
        Options options) {

    /** Tells whether more than one thread may use a domain's objects. */
    public static boolean needsLocks(Info info) {
        return info.threading() == Threading.SAFE || info.progress() == Progress.AUTO;
    }

    /** Returns everything that drives the endpoint. */
    public List<Waitable> waitables() {
        return Stream.concat(foreground().stream(), drivers.stream()).distinct().toList();
    }

    /** Returns what drives the endpoint on every poll. */
    public List<Waitable> foreground() {
        return Stream.<Waitable>concat(
                        Stream.of(transmitQueue, receiveQueue),
                        Stream.concat(counters.values().stream(), Stream.ofNullable(progressThread)))
                .distinct()
                .toList();
    }
}
