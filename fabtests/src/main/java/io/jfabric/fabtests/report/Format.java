package io.jfabric.fabtests.report;

import com.google.gson.JsonPrimitive;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The ways to print results. Each prints a line as soon as it has it, so an aborted sweep loses none. */
public enum Format {
    /** The columns of libfabric's fabtests, and percentiles to their right. */
    TABLE,
    /** A header, and plain numbers. */
    CSV,
    /** One object a line, with the names of the CSV header, and the path. */
    JSON;

    private static final String[] UNITS = {"", "k", "m", "g", "t"};
    private static final List<String> NAMES = List.of(
            "bytes",
            "iterations",
            "total_bytes",
            "seconds",
            "mb_per_sec",
            "usec_per_xfer",
            "mxfers_per_sec",
            "p50_usec",
            "p99_usec",
            "p99_9_usec");

    Optional<String> header() {
        return switch (this) {
            case TABLE ->
                Optional.of(
                        "bytes   iters   total       time     MB/sec    usec/xfer   Mxfers/sec        p50        p99      p99.9");
            case CSV -> Optional.of(String.join(",", NAMES));
            case JSON -> Optional.empty();
        };
    }

    String line(Measurement result) {
        return switch (this) {
            case TABLE -> tableLine(result);
            case CSV -> String.join(",", numbers(result, ""));
            case JSON -> {
                List<String> numbers = numbers(result, "null");
                yield IntStream.range(0, NAMES.size())
                        .mapToObj(i -> '"' + NAMES.get(i) + "\":" + numbers.get(i))
                        .collect(Collectors.joining(
                                ",",
                                "{",
                                ",\"path\":" + new JsonPrimitive(result.path().name()) + "}"));
            }
        };
    }

    private static List<String> numbers(Measurement result, String unknown) {
        double micros = result.micros();
        double transfers = (double) result.transfers();
        List<String> numbers = new ArrayList<>(List.of(
                Long.toString(result.size()),
                Long.toString(result.iterations()),
                String.format(Locale.ROOT, "%.0f", result.bytes())));
        Stream.concat(
                        Stream.of(micros / 1e6, result.bytes() / micros, micros / transfers, transfers / micros),
                        result.percentiles().stream())
                .forEach(value -> numbers.add(new BigDecimal(value, MathContext.DECIMAL32)
                        .stripTrailingZeros()
                        .toPlainString()));
        numbers.addAll(Collections.nCopies(NAMES.size() - numbers.size(), unknown));
        return numbers;
    }

    private static String tableLine(Measurement result) {
        double micros = result.micros();
        double transfers = (double) result.transfers();
        return String.format(
                        Locale.ROOT,
                        "%-7s %-7s %-7s %7.2fs %9.2f %11.3f %10.2f  ",
                        exact(result.size(), 1024),
                        exact(result.iterations(), 1000),
                        rounded(result.bytes()),
                        micros / 1e6,
                        result.bytes() / micros,
                        micros / transfers,
                        transfers / micros)
                .concat(result.percentiles().stream()
                        .map(value -> String.format(Locale.ROOT, " %10.3f", value))
                        .collect(Collectors.joining()))
                .stripTrailing();
    }

    /** Shortens a figure as far as loses nothing, so that no two sizes look alike. */
    private static String exact(long value, int base) {
        int unit = 0;
        long scaled = value;
        while (scaled >= base && scaled % base == 0 && unit < UNITS.length - 1) {
            scaled /= base;
            unit++;
        }
        return scaled + UNITS[unit];
    }

    private static String rounded(double bytes) {
        int unit = 0;
        double scaled = bytes;
        while (scaled >= 1024 && unit < UNITS.length - 1) {
            scaled /= 1024;
            unit++;
        }
        return String.format(Locale.ROOT, unit > 0 && scaled < 10 ? "%.1f%s" : "%.0f%s", scaled, UNITS[unit]);
    }
}
