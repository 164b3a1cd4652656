package io.jfabric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text form of an address: {@code format://identity[/route][@secret]}.
 *
 * <p>A part made only of letters, digits and {@code . _ : -} stands as it is. Any other is a {@code +} followed by its
 * bytes in hexadecimal. No character of the form means anything to a shell, to CSV or to JSON.
 */
final class AddressText {
    private static final String FORMAT = "[a-z][a-z0-9-]*";
    private static final String PLAIN = "[A-Za-z0-9._:-]+";
    private static final String PART = "(" + PLAIN + "|\\+[0-9A-Fa-f]+)";
    private static final Pattern FORMAT_PATTERN = Pattern.compile(FORMAT);
    private static final Pattern PLAIN_PATTERN = Pattern.compile(PLAIN);
    private static final Pattern WHOLE =
            Pattern.compile("((?i)" + FORMAT + ")://" + PART + "(?:/" + PART + ")?(?:@" + PART + ")?");

    private AddressText() {}

    static boolean isFormat(String text) {
        return FORMAT_PATTERN.matcher(text).matches();
    }

    static String format(String format, byte[] identity, byte[] route, byte[] secret) {
        return format + encode("://", identity) + encode("/", route) + encode("@", secret);
    }

    static Address parse(String text) {
        var parts = WHOLE.matcher(text);
        if (!parts.matches()) {
            // The text is not repeated, since it may hold a secret.
            throw new IllegalArgumentException("not an address: expected format://identity, such as shm://solver");
        }
        return Address.of(
                requireNonNull(parts.group(1)).toLowerCase(Locale.ROOT),
                decode(parts.group(2)),
                decode(parts.group(3)),
                decode(parts.group(4)));
    }

    private static String encode(String separator, byte[] part) {
        if (part.length == 0) {
            return "";
        }
        String plain = new String(part, US_ASCII);
        return separator
                + (PLAIN_PATTERN.matcher(plain).matches()
                        ? plain
                        : "+" + HexFormat.of().formatHex(part));
    }

    private static byte[] decode(@Nullable String part) {
        if (part == null) {
            return new byte[0];
        }
        return part.startsWith("+") ? HexFormat.of().parseHex(part, 1, part.length()) : part.getBytes(US_ASCII);
    }
}
