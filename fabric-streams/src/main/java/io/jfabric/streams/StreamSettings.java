package io.jfabric.streams;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.spi.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
    private static final Setting<Long> SPIN = Setting.size(
            "FI_STREAMS_SPIN",
            50,
            0,
            1_000_000,
            "The microseconds for which a thread polls after traffic, before it sleeps.");
    private static final Setting<Long> SILENCE = Setting.size(
            "FI_STREAMS_GREETING_WAIT",
            500,
            1,
            60_000,
            "The milliseconds for which a server that speaks first waits for a client's greeting.");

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
                TimeUnit.MICROSECONDS.toNanos(SPIN.get(given)),
                TimeUnit.MILLISECONDS.toNanos(SILENCE.get(given)),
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
