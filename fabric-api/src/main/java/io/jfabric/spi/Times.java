package io.jfabric.spi;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times, as people write them in settings. */
final class Times {
    private static final Pattern TIME = Pattern.compile("(\\d{1,30}(?:\\.\\d{1,30})?)\\s*(\\p{L}*)");

    private Times() {}

    /** Reads a number and its unit, which is {@code bareUnit} if it has none. */
    static Duration parse(String text, ChronoUnit bareUnit) {
        Matcher parts = TIME.matcher(text.toLowerCase(Locale.ROOT));
        ChronoUnit unit = switch (parts.matches() ? parts.group(2) : "?") {
            case "" -> bareUnit;
            case "ns", "nanosecond", "nanoseconds" -> ChronoUnit.NANOS;
            case "us", "µs", "μs", "usec", "microsecond", "microseconds" -> ChronoUnit.MICROS;
            case "ms", "msec", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
            case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
            case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
            case "h", "hour", "hours" -> ChronoUnit.HOURS;
            case "d", "day", "days" -> ChronoUnit.DAYS;
            default -> throw new IllegalArgumentException("it is not a time such as 200ms, 30s or 1.5min");
        };
        BigDecimal nanos = new BigDecimal(parts.group(1))
                .multiply(BigDecimal.valueOf(unit.getDuration().toNanos()));
        return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE))
                .setScale(0, RoundingMode.UP)
                .longValue());
    }

    /** Writes a time in a form that {@link #parse} reads. */
    static String toText(Duration time) {
        long nanos = time.toNanos();
        if (nanos % 1_000_000_000 == 0) {
            return time.toSeconds() + "s";
        }
        return nanos % 1_000_000 == 0 ? time.toMillis() + "ms" : nanos % 1000 == 0 ? nanos / 1000 + "us" : nanos + "ns";
    }
}
