package io.jfabric.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.FabricException;
import java.util.List;
import java.util.Map;

/** Any value is refused with the setting's name, or lies within its bounds. */
public final class SettingFuzzer {
    private static final Setting<Long> SIZE = Setting.size("FI_FUZZ", 1, 1, 1L << 50, "");
    private static final Setting<Boolean> FLAG = Setting.flag("FI_FUZZ", false, "");

    private SettingFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, UTF_8);
        assertTrue(Setting.canonicalName(text).startsWith("FI_"));
        for (Setting<?> setting : List.of(SIZE, FLAG)) {
            try {
                assertTrue(!(setting.get(Map.of("FI_FUZZ", text)) instanceof Long size)
                        || (size >= 1 && size <= 1L << 50));
            } catch (FabricException refused) {
                assertTrue(refused.getMessage().startsWith("FI_FUZZ"));
            }
        }
    }
}
