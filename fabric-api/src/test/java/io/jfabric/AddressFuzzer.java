package io.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.Function;
import java.util.function.Supplier;

/** Any bytes or text are refused with a reason, or are a value whose forms read back as it. */
public final class AddressFuzzer {
    private AddressFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        check(() -> Address.fromBytes(input), Address::toBytes, Address::toText, Address::parse);
        check(() -> Address.parse(text), Address::toBytes, Address::toText, Address::parse);
        check(() -> RemoteRegion.fromBytes(input), RemoteRegion::toBytes, RemoteRegion::toText, RemoteRegion::parse);
        check(() -> RemoteRegion.parse(text), RemoteRegion::toBytes, RemoteRegion::toText, RemoteRegion::parse);
    }

    private static <T> void check(
            Supplier<T> read, Function<T, byte[]> toBytes, Function<T, String> toText, Function<String, T> parse) {
        T value;
        try {
            value = read.get();
        } catch (IllegalArgumentException refused) {
            return;
        }
        T again = parse.apply(toText.apply(value));
        assertEquals(value, again);
        assertArrayEquals(toBytes.apply(value), toBytes.apply(again));
        assertTrue(value.toString().chars().allMatch(c -> c >= ' ' && c <= '~'));
    }
}
