package io.jfabric.verbs.card;

import io.jfabric.spi.Setting;
import io.jfabric.verbs.port.VerbsPort;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * The figures of an endpoint, within its card's limits.
 *
 * @param depth the requests in a send queue
 * @param ackTimeout the exponent of the time after which the card sends again, which is 4.096 µs times a power of two
 */
record VerbsSettings(
        int depth,
        int receives,
        int inlineSize,
        int maxConnections,
        int rnrTimer,
        int ackTimeout,
        int retries,
        int trafficClass,
        int serviceLevel,
        Duration patience) {

    /** The completions that all connections share, beyond one each. */
    static final int SHARED_COMPLETIONS = 2048;

    static final int LEAST_RECEIVES = 32;

    /** For the requests that the exit posts, and those whose queue pair has just gone. */
    private static final int SPARE_COMPLETIONS = 512;

    private static final long ACK_UNIT_NANOS = 4096;

    static final Setting<Boolean> SHM =
            Setting.flag("FI_VERBS_ENABLE_SHM_TRANSFER", true, "Reach the peers on this host through shared memory.");
    private static final Setting<Long> DEPTH =
            Setting.size("FI_VERBS_TX_SIZE", 128, 8, 1 << 14, "The depth of a connection's send queue.");
    private static final Setting<Long> RECEIVES = Setting.size(
            "FI_VERBS_RX_SIZE", 256, LEAST_RECEIVES, 1 << 15, "The buffers in an endpoint's shared receive queue.");
    private static final Setting<Long> INLINE = Setting.size(
            "FI_VERBS_INLINE_SIZE", 128, 0, 1024, "The longest packet to put into its request. A card may allow less.");
    private static final Setting<Long> CONNECTIONS = Setting.size(
            "FI_VERBS_MAX_CONNECTIONS",
            4096,
            2,
            1 << 18,
            "The connections in each direction past which an endpoint closes idle ones.");
    private static final Setting<Long> RNR_TIMER = Setting.size(
            "FI_VERBS_MIN_RNR_TIMER",
            12,
            0,
            31,
            "InfiniBand's code for the pause of a sender whose receiver is not ready. 12 is 0.64 ms.");
    private static final Setting<Duration> ACK_TIMEOUT = Setting.time(
            "FI_VERBS_ACK_TIMEOUT",
            ChronoUnit.MILLIS,
            Duration.ofSeconds(1),
            Duration.ofMillis(1),
            Duration.ofHours(1),
            "The time after which the card sends again what has not been acknowledged.");
    /** InfiniBand allows 7, which Soft-RoCE takes to mean for ever. */
    private static final Setting<Long> RETRIES =
            Setting.size("FI_VERBS_RETRY_COUNT", 6, 0, 6, "How often the card does so before the peer counts as gone.");

    private static final Setting<Long> TRAFFIC_CLASS =
            Setting.size("FI_VERBS_TOS", 0, 0, 255, "The traffic class, which on RoCE v2 is the IP type of service.");
    private static final Setting<Long> SERVICE_LEVEL =
            Setting.size("FI_VERBS_SERVICE_LEVEL", 0, 0, 15, "The service level.");
    private static final Setting<Duration> PATIENCE = Setting.time(
            "FI_VERBS_CONNECT_TIMEOUT",
            ChronoUnit.SECONDS,
            Duration.ofSeconds(20),
            Duration.ofSeconds(1),
            Duration.ofDays(1),
            "The time for which a peer may leave a call unanswered, and for which closing waits for completed sends to arrive.");

    static final List<Setting<?>> ALL = List.of(
            SHM,
            DEPTH,
            RECEIVES,
            INLINE,
            CONNECTIONS,
            RNR_TIMER,
            ACK_TIMEOUT,
            RETRIES,
            TRAFFIC_CLASS,
            SERVICE_LEVEL,
            PATIENCE);

    static VerbsSettings read(Map<String, String> inCode, VerbsPort.Limits card) {
        int receives = Math.min(RECEIVES.get(inCode).intValue(), card.receives());
        int room = card.completions() - receives - SHARED_COMPLETIONS - SPARE_COMPLETIONS;
        long units = Math.ceilDiv(ACK_TIMEOUT.get(inCode).toNanos(), ACK_UNIT_NANOS);
        return new VerbsSettings(
                Math.min(DEPTH.get(inCode).intValue(), card.requests()),
                receives,
                INLINE.get(inCode).intValue(),
                Math.max(2, Math.min(CONNECTIONS.get(inCode).intValue(), room)),
                RNR_TIMER.get(inCode).intValue(),
                Long.SIZE - Long.numberOfLeadingZeros(units - 1),
                RETRIES.get(inCode).intValue(),
                TRAFFIC_CLASS.get(inCode).intValue(),
                SERVICE_LEVEL.get(inCode).intValue(),
                PATIENCE.get(inCode));
    }

    /** Returns the size of a completion queue that cannot overrun. */
    int completions() {
        return receives + SHARED_COMPLETIONS + maxConnections + SPARE_COMPLETIONS;
    }
}
