package io.jfabric.spi;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A named value that users can configure ({@code fi_param_define}).
 *
 * <p>The setting {@code FI_SHM_DIR} is taken from the first of {@link Hints#set code}, the system property
 * {@code jfabric.shm.dir} and the environment variable {@code FI_SHM_DIR}. A blank value counts as none. In all three,
 * the name may be spelt in any way that {@link #canonicalName} accepts.
 *
 * @param <T> the type of the value
 */
public final class Setting<T> {
    private static final String PREFIX = "FI_";
    private static final String PROPERTY_PREFIX = "jfabric.";
    private static final String AUTO = "auto";
    private static final Pattern FIRST_WORD = Pattern.compile("^(?:(?:jfabric|fi)[-._])+", Pattern.CASE_INSENSITIVE);

    private final String name;
    private final String description;
    private final T defaultValue;
    private final Function<String, T> parser;

    private Setting(String name, String description, T defaultValue, Function<String, T> parser) {
        this.name = canonicalName(name);
        this.description = description;
        this.defaultValue = defaultValue;
        this.parser = parser;
        NearMisses.DEFINED.add(this.name);
    }

    /** Defines a setting whose value is any text. */
    public static Setting<String> text(String name, String defaultValue, String description) {
        return new Setting<>(name, description, defaultValue, text -> text);
    }

    /** Defines a setting that is on ({@code 1}, {@code true}, {@code yes}, {@code on}) or off. */
    public static Setting<Boolean> flag(String name, boolean defaultValue, String description) {
        return new Setting<>(name, description, defaultValue, Setting::parseFlag);
    }

    /** Defines a setting that is a number from {@code min} to {@code max}, written as {@link #parseSize} reads it. */
    public static Setting<Long> size(String name, long defaultValue, long min, long max, String description) {
        return new Setting<>(name, description, defaultValue, text -> {
            long size = parseSize(text);
            if (size < min || size > max) {
                throw new IllegalArgumentException("it must be from " + min + " to " + max);
            }
            return size;
        });
    }

    /**
     * Defines a setting that is a time from {@code min} to {@code max}, such as {@code 30s}, {@code 1.5 min} or
     * {@code 200ms}. A number without a unit counts in {@code unit}.
     */
    public static Setting<Duration> time(
            String name, ChronoUnit unit, Duration defaultValue, Duration min, Duration max, String description) {
        return new Setting<>(name, description, defaultValue, text -> {
            Duration time = Times.parse(text, unit);
            if (time.compareTo(min) < 0 || time.compareTo(max) > 0) {
                throw new IllegalArgumentException("it must be from " + Times.toText(min) + " to " + Times.toText(max));
            }
            return time;
        });
    }

    /** Defines a setting that is on or off, as a {@link #flag} is, or else {@code auto}, which is the default. */
    public static Setting<Optional<Boolean>> flagOrAuto(String name, String description) {
        return new Setting<>(
                name,
                description,
                Optional.empty(),
                text -> text.equalsIgnoreCase(AUTO) ? Optional.empty() : Optional.of(parseFlag(text)));
    }

    /**
     * Returns the name of the environment variable for any spelling of a setting's name. Letter case does not matter,
     * words may be joined by {@code _}, {@code .} or {@code -}, and the first may be {@code FI} or {@code jfabric}.
     */
    public static String canonicalName(String name) {
        return PREFIX
                + FIRST_WORD
                        .matcher(name.strip())
                        .replaceFirst("")
                        .toUpperCase(Locale.ROOT)
                        .replace('.', '_')
                        .replace('-', '_');
    }

    /** Tells whether the name of a system property or an environment variable is meant for a setting. */
    public static boolean hasPrefix(String name) {
        return FIRST_WORD.matcher(name).lookingAt();
    }

    /**
     * Reads a count such as {@code 4096}, {@code 4k}, {@code 1 MiB} or {@code 2G}. The units are powers of 1,024.
     *
     * @throws IllegalArgumentException if the text is no such count, or the count does not fit a {@code long}
     */
    public static long parseSize(String text) {
        var parts = Pattern.compile("(\\d+)\\s*(?:([kmgt])i?)?b?")
                .matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a size such as 4096, 4k or 1M");
        }
        String unit = parts.group(2);
        int shift = unit == null ? 0 : 10 * ("kmgt".indexOf(unit) + 1);
        try {
            return Math.multiplyExact(Long.parseLong(parts.group(1)), 1L << shift);
        } catch (NumberFormatException | ArithmeticException e) {
            throw new IllegalArgumentException("'" + text + "' is too large", e);
        }
    }

    /**
     * Reads a time such as {@code 30s}, {@code 1.5 min} or {@code 200ms}. A number without a unit counts in {@code unit}.
     *
     * @throws IllegalArgumentException if the text is no time
     */
    public static Duration parseTime(String text, ChronoUnit unit) {
        return Times.parse(text.strip(), unit);
    }

    private static boolean parseFlag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "true", "yes", "on" -> true;
            case "0", "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("use 1, true, yes or on; or 0, false, no or off");
        };
    }

    /** Returns the name of the environment variable. */
    public String name() {
        return name;
    }

    /** Returns the name of the system property. */
    public String property() {
        return PROPERTY_PREFIX
                + name.substring(PREFIX.length()).toLowerCase(Locale.ROOT).replace('_', '.');
    }

    /** Returns a sentence that says what the setting does. */
    public String description() {
        return description;
    }

    /** Returns the value that applies when the user gives none. */
    public T defaultValue() {
        return defaultValue;
    }

    /** Returns that value as a user would write it. */
    public String defaultText() {
        return switch (defaultValue) {
            case Duration time -> Times.toText(time);
            case Optional<?> _ -> AUTO;
            default -> defaultValue.toString();
        };
    }

    /**
     * Returns the value in force.
     *
     * @param inCode what the program has set: {@link Hints#settings()} or {@link Info#settings()}
     * @throws FabricException with {@link Errno#EINVAL} if the user's value cannot be read, or if two spellings of the
     *     name have different values
     */
    public T get(Map<String, String> inCode) {
        NearMisses.warnOnce(this);
        for (Map<?, ?> source : List.of(inCode, System.getProperties(), System.getenv())) {
            T value = findIn(source);
            if (value != null) {
                return value;
            }
        }
        return defaultValue;
    }

    private @Nullable T findIn(Map<?, ?> source) {
        T found = null;
        String foundAs = "";
        for (Map.Entry<?, ?> entry : source.entrySet()) {
            if (entry.getKey() instanceof String given
                    && entry.getValue() instanceof String text
                    && isSpelt(given)
                    && !text.isBlank()) {
                T value = parse(text.strip());
                if (found != null && !found.equals(value)) {
                    throw new FabricException(
                            Errno.EINVAL, foundAs + " and " + given + " are one setting, but have different values");
                }
                found = value;
                foundAs = given;
            }
        }
        return found;
    }

    private boolean isSpelt(String given) {
        return !given.isEmpty()
                && "fFjJ".indexOf(given.charAt(0)) >= 0 // which spares most names the pattern
                && hasPrefix(given)
                && canonicalName(given).equals(name);
    }

    private T parse(String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new FabricException(
                    Errno.EINVAL,
                    name + " (" + property() + ") cannot be '" + text + "': " + e.getMessage(),
                    "correct that setting, or unset it",
                    e);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
