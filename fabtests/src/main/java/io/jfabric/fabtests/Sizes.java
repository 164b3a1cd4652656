package io.jfabric.fabtests;

import io.jfabric.spi.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/** The values of {@code -S}. */
final class Sizes {
    /** Without {@code -S}: a size on each side of each change of protocol. */
    static final String USUAL = "l:8,64,256,1k,4k,16k,64k,1M";

    static final long SWEEP_END = 8 << 20;
    private static final int MAX_COUNT = 100_000;

    private Sizes() {}

    /** Reads {@code N}, {@code l:A,B}, {@code r:FROM,STEP,TO} or {@code all}. */
    static List<Long> parse(String option) {
        String text = option.strip().toLowerCase(Locale.ROOT);
        if (isAll(option)) {
            return sweep();
        }
        if (text.startsWith("l:")) {
            return list(text.substring(2));
        }
        return text.startsWith("r:") ? range(list(text.substring(2))) : List.of(Setting.parseSize(text));
    }

    static boolean isAll(String option) {
        return option.strip().equalsIgnoreCase("all");
    }

    private static List<Long> list(String text) {
        return Arrays.stream(text.split(",", -1)).map(Setting::parseSize).toList();
    }

    private static List<Long> range(List<Long> figures) {
        if (figures.size() != 3 || figures.get(1) == 0 || figures.get(0) > figures.get(2)) {
            throw new IllegalArgumentException("a range is r:FROM,STEP,TO, with a step above 0 and FROM up to TO");
        }
        long steps = (figures.get(2) - figures.get(0)) / figures.get(1);
        if (steps >= MAX_COUNT) {
            throw new IllegalArgumentException("a range may have up to " + MAX_COUNT + " sizes");
        }
        return LongStream.rangeClosed(0, steps)
                .mapToObj(i -> figures.get(0) + i * figures.get(1))
                .toList();
    }

    /** Returns 0, each power of two, and the size half-way between each two of those. */
    private static List<Long> sweep() {
        Set<Long> sizes = new TreeSet<>(List.of(0L, SWEEP_END));
        for (long size = 1; size < SWEEP_END; size *= 2) {
            sizes.add(size);
            sizes.add(size + size / 2);
        }
        return List.copyOf(sizes);
    }
}
