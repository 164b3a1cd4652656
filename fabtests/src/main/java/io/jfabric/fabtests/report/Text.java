package io.jfabric.fabtests.report;

import java.util.Locale;

/** Figures and other programs' words, for a terminal. */
public final class Text {
    private static final String PREFIXES = "KMGTPE";

    private Text() {}

    /** Returns a count of bytes with its unit. */
    public static String size(long bytes) {
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        return bytes < 1 << 10
                ? bytes + " B"
                : String.format(
                        Locale.ROOT, "%.1f %ciB", bytes / Math.scalb(1.0, 10 * power), PREFIXES.charAt(power - 1));
    }

    /** Returns a number and a noun, which takes an s in the plural. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** Returns a text without the characters that would start a line or command the terminal. */
    public static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
