package io.jfabric.net;

import io.jfabric.bufpool.Backing;
import io.jfabric.core.TransportDomain;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.packet.Header;
import io.jfabric.net.protocol.peer.Tuning;
import io.jfabric.shm.ShmDomain;
import io.jfabric.spi.Setting;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/** The settings of the engine, which have the names of libfabric's efa provider. */
final class NetSettings {
    private static final int MAX_PACKETS = 1 << 16;

    static final Setting<Boolean> RDMA =
            Setting.flag("FI_EFA_USE_DEVICE_RDMA", true, "Use the device's own reads and writes where it has them.");
    static final Setting<Boolean> FORK_SAFE = Setting.flag(
            "FI_EFA_FORK_SAFE", false, "Keep packet buffers out of child processes, and use no huge pages.");
    static final Setting<Boolean> HUGE_PAGES =
            Setting.flag("FI_EFA_USE_HUGE_PAGE", true, "Take packet buffers from huge pages where there are any.");
    static final Setting<Long> MEDIUM = Setting.size(
            "FI_EFA_INTER_MAX_MEDIUM_MESSAGE_SIZE",
            64 << 10,
            0,
            128 << 10,
            "The longest message of several packets that is sent before its receive has matched.");
    static final Setting<Long> READ = Setting.size(
            "FI_EFA_INTER_MIN_READ_MESSAGE_SIZE",
            0,
            0,
            Long.MAX_VALUE,
            "The shortest message that the receiver reads. 0 leaves it to the fabric.");
    static final Setting<Long> COPY = Setting.size(
            "FI_EFA_MAX_MEMCPY_SIZE",
            4096,
            0,
            Long.MAX_VALUE,
            "The longest read or write that is copied rather than registered.");
    static final Setting<Long> WINDOW = Setting.size(
            "FI_EFA_RX_WINDOW_SIZE", 32, 1, 1 << 14, "The packets of a long transfer that may be under way.");
    static final Setting<Long> REORDER = Setting.size(
            "FI_EFA_RECVWIN_SIZE",
            16,
            1,
            MAX_PACKETS,
            "The messages of a peer that wait for their turn in the reorder window; more go to its overflow.");
    static final Setting<Long> QUEUE = Setting.size(
            "FI_EFA_TX_QUEUE_SIZE",
            512,
            Tuning.MAX_SEGMENTS,
            MAX_PACKETS,
            "The packets, reads and writes that an endpoint gives its device at once.");
    static final Setting<Long> SENDS = Setting.size(
            "FI_EFA_TX_SIZE",
            ShmDomain.PENDING_SENDS,
            1,
            ShmDomain.MAX_PENDING,
            "The operations that may be pending to one peer before a post is refused.");
    static final Setting<Long> RECEIVES = Setting.size(
            "FI_EFA_RX_SIZE",
            TransportDomain.PENDING_RECEIVES,
            1,
            TransportDomain.PENDING_RECEIVES,
            "The receives that may be pending before a post is refused.");
    static final Setting<Duration> FIRST_BACKOFF = Setting.time(
            "FI_EFA_TIMEOUT_INTERVAL",
            ChronoUnit.MICROS,
            Duration.ZERO,
            Duration.ZERO,
            Duration.ofHours(1),
            "The first pause for a receiver that is not ready. 0 takes 40 to 120 microseconds.");
    static final Setting<Duration> LONGEST_BACKOFF = Setting.time(
            "FI_EFA_MAX_TIMEOUT",
            ChronoUnit.MICROS,
            Duration.ofSeconds(1),
            Duration.ZERO,
            Duration.ofHours(1),
            "The longest such pause.");
    static final Setting<Boolean> CACHE = Setting.flag(
            "FI_EFA_MR_CACHE_ENABLE",
            true,
            "Register large buffers, and keep their registrations. Otherwise they are copied.");
    static final Setting<Long> CACHED_COUNT = Setting.size(
            "FI_EFA_MR_MAX_CACHED_COUNT",
            256,
            0,
            MAX_PACKETS,
            "The registrations that an endpoint keeps for its own use, and again for its peers to read.");
    static final Setting<Long> CACHED_BYTES = Setting.size(
            "FI_EFA_MR_MAX_CACHED_SIZE",
            4L << 30,
            0,
            Long.MAX_VALUE - 1,
            "The bytes that each of those two sets may pin.");

    static final List<Setting<?>> ALL = List.of(
            RDMA,
            FORK_SAFE,
            HUGE_PAGES,
            MEDIUM,
            READ,
            COPY,
            WINDOW,
            REORDER,
            QUEUE,
            SENDS,
            RECEIVES,
            FIRST_BACKOFF,
            LONGEST_BACKOFF,
            CACHE,
            CACHED_COUNT,
            CACHED_BYTES);

    private NetSettings() {}

    static Tuning tuning(Map<String, String> inCode, Attributes card) {
        long read = READ.get(inCode) == 0 ? card.readThreshold() : READ.get(inCode);
        long medium = Math.max(MEDIUM.get(inCode), Math.min(card.mediumLimit(), read - 1));
        return new Tuning(
                (int) Math.max(medium, card.packetSize() - Header.MAX_MESSAGE),
                read,
                COPY.get(inCode),
                WINDOW.get(inCode).intValue(),
                REORDER.get(inCode).intValue(),
                QUEUE.get(inCode).intValue(),
                FIRST_BACKOFF.get(inCode).toNanos(),
                LONGEST_BACKOFF.get(inCode).toNanos(),
                RDMA.get(inCode),
                CACHE.get(inCode) ? CACHED_COUNT.get(inCode).intValue() : 0,
                CACHED_BYTES.get(inCode),
                FORK_SAFE.get(inCode)
                        ? Backing.FORK_SAFE_PAGES
                        : HUGE_PAGES.get(inCode) ? Backing.HUGE_PAGES : Backing.PAGES);
    }
}
