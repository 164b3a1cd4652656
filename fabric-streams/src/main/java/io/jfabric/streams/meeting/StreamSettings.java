package io.jfabric.streams.meeting;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.spi.Setting;
import io.jfabric.streams.StreamPath;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What streams have been told, in code, by system properties or by the environment.
 *
 * @param paths the fabrics that may be used
 * @param refusal why there are none, if so
 * @param inCode all settings that were given in code
 * @param log takes a sentence whenever a stream's path has been decided
 */
public record StreamSettings(
        Set<StreamPath> paths,
        String refusal,
        long spinNanos,
        boolean isEager,
        long memory,
        String key,
        Map<String, String> inCode,
        Consumer<String> log) {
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
            "The time for which a thread polls a ring, before it turns to the socket.");
    private static final Setting<Boolean> EAGER =
            Setting.flag("FI_STREAMS_EAGER", false, "Move every stream at once, busy or not.");
    private static final Setting<Long> MEMORY = Setting.size(
            "FI_STREAMS_MEMORY", 256 << 20, 0, 1L << 40, "The most memory that the rings of a process may take.");
    private static final Setting<String> KEY = Setting.text(
            "FI_STREAMS_KEY", "", "The secret with which streams between hosts agree to take their cards.");
    private static final List<Setting<?>> ALL = List.of(PATHS, SPIN, EAGER, MEMORY, KEY);

    /** Reads the settings, for streams on the sockets of some provider. One that is wrong throws. */
    public static StreamSettings of(Map<String, String> inCode, SelectorProvider sockets, Consumer<String> log) {
        String list = PATHS.get(inCode);
        Set<StreamPath> paths = EnumSet.noneOf(StreamPath.class);
        for (String name : list.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)) {
            switch (name) {
                case "shm" -> paths.add(StreamPath.SHM);
                case "card" -> paths.add(StreamPath.CARD);
                case "socket" -> {}
                default ->
                    throw new IllegalArgumentException(
                            "FI_STREAMS_PATHS cannot be '" + list + "': it lists shm, card or socket");
            }
        }
        // Such sockets may be the agent's, which move by themselves. Two layers would take each other's meetings.
        boolean isForeign = !sockets.getClass().getModule().equals(SelectorProvider.class.getModule());
        StreamSettings settings = new StreamSettings(
                isForeign ? Set.of() : paths,
                isForeign
                        ? "another SelectorProvider, such as the agent's, carries its bytes"
                        : "FI_STREAMS_PATHS allows nothing else",
                SPIN.get(inCode).toNanos(),
                EAGER.get(inCode),
                MEMORY.get(inCode),
                KEY.get(inCode),
                Map.copyOf(inCode),
                log);
        if (!inCode.isEmpty() && !settings.hints().settings().isEmpty()) {
            var _ = Fabric.getInfo(settings.hints()); // which refuses a name that it does not know
        }
        return settings;
    }

    /** Returns hints that have the settings which are the providers'. */
    Hints hints() {
        Hints hints = Hints.rdm();
        for (var given : inCode.entrySet()) {
            if (ALL.stream().noneMatch(own -> own.name().equals(Setting.canonicalName(given.getKey())))) {
                hints = hints.set(given.getKey(), given.getValue());
            }
        }
        return hints;
    }

    /** Leaves the key out. */
    @Override
    public String toString() {
        return "streams on " + paths;
    }
}
