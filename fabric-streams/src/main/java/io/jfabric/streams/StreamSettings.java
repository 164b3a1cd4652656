package io.jfabric.streams;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.spi.Setting;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a loop has been told, in code, by system properties or by the environment.
 *
 * @param paths the fabrics to try, best first
 * @param hints what to ask the providers for, which has all the other settings
 */
record StreamSettings(List<StreamPath> paths, long spinNanos, long silenceNanos, Hints hints) {
    private static final Setting<String> PATHS = Setting.text(
            "FI_STREAMS_PATHS",
            "shm,card",
            "The paths that a stream may take besides its socket: shm, card, both, or socket for neither.");
    private static final Setting<Duration> SPIN = Setting.time(
            "FI_STREAMS_SPIN",
            ChronoUnit.MICROS,
            Duration.ofNanos(50_000),
            Duration.ZERO,
            Duration.ofSeconds(1),
            "The time for which a thread polls after traffic, before it sleeps.");
    private static final Setting<Duration> SILENCE = Setting.time(
            "FI_STREAMS_GREETING_WAIT",
            ChronoUnit.MILLIS,
            Duration.ofMillis(500),
            Duration.ofMillis(1),
            Duration.ofMinutes(1),
            "The time for which a server that speaks first waits for a client's greeting.");

    static StreamSettings of(Map<String, String> inCode) {
        Map<String, String> given = new HashMap<>();
        inCode.forEach((name, value) -> given.put(Setting.canonicalName(name), value));
        Hints hints = Hints.rdm();
        for (var setting : given.entrySet()) {
            if (Stream.of(PATHS, SPIN, SILENCE).noneMatch(own -> own.name().equals(setting.getKey()))) {
                hints = hints.set(setting.getKey(), setting.getValue());
            }
        }
        if (!hints.settings().isEmpty()) {
            var _ = Fabric.getInfo(hints); // which refuses a name that it does not know
        }
        return new StreamSettings(
                paths(PATHS.get(given)),
                SPIN.get(given).toNanos(),
                SILENCE.get(given).toNanos(),
                hints);
    }

    private static List<StreamPath> paths(String list) {
        List<String> names = List.of(list.strip().toUpperCase(Locale.ROOT).split("[,\\s]+", -1));
        if (!List.of("SHM", "CARD", "SOCKET").containsAll(names)) {
            throw new IllegalArgumentException(
                    PATHS.name() + " cannot be '" + list + "': it lists shm, card or socket");
        }
        return Stream.of(StreamPath.SHM, StreamPath.CARD)
                .filter(path -> names.contains(path.name()))
                .toList();
    }
}
