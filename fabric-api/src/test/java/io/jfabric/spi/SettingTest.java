package io.jfabric.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.jfabric.FabricException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingTest {
    private final Setting<Long> size = Setting.size("FI_TEST_SIZE", 5, 1, 1 << 30, "");
    private final Setting<Boolean> flag = Setting.flag("FI_TEST_FLAG", false, "");
    private final Setting<Duration> time = Setting.time(
            "FI_TEST_TIME", ChronoUnit.SECONDS, Duration.ofSeconds(1), Duration.ZERO, Duration.ofDays(1), "");

    @ParameterizedTest
    @CsvSource({"4096,4096", "4k,4096", "' 4 KiB ',4096", "1M,1048576", "1gb,1073741824", "12B,12", "' ',5"})
    void sizesHaveManySpellings(String text, long expected) {
        assertThat(size.get(Map.of("FI_TEST_SIZE", text))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "2g", "-1", "4x", "1.5k", "99999999999999999999"})
    void aBadValueNamesTheSetting(String text) {
        assertThatExceptionOfType(FabricException.class)
                .isThrownBy(() -> size.get(Map.of("FI_TEST_SIZE", text)))
                .withMessageContainingAll("FI_TEST_SIZE", "jfabric.test.size", text);
    }

    @ParameterizedTest
    @CsvSource({"1,true", "TRUE,true", "' Yes',true", "on,true", "0,false", "No,false", "OFF,false"})
    void flagsHaveManySpellings(String text, boolean expected) {
        assertThat(flag.get(Map.of("FI_TEST_FLAG", text))).isEqualTo(expected);
    }

    @Test
    void codeComesBeforeTheSystemProperty() {
        System.setProperty("jfabric.test.size", "7");
        try {
            assertThat(size.get(Map.of())).isEqualTo(7);
            assertThat(size.get(Map.of("FI_TEST_SIZE", "9"))).isEqualTo(9);
        } finally {
            System.clearProperty("jfabric.test.size");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FI_TEST_SIZE",
                "fi_test_size",
                "jfabric.test_size",
                "jfabric.test-size",
                "JFabric.Test.Size",
                "jfabric.FI_TEST_SIZE"
            })
    void aPropertyTakesEffectInAnySpelling(String name) {
        System.setProperty(name, "7");
        try {
            assertThat(size.get(Map.of())).isEqualTo(7);
        } finally {
            System.clearProperty(name);
        }
    }

    @Test
    void twoSpellingsMustAgree() {
        assertThat(size.get(Map.of("FI_TEST_SIZE", "1k", "jfabric.test.size", "1024")))
                .isEqualTo(1024);
        assertThatExceptionOfType(FabricException.class)
                .isThrownBy(() -> size.get(Map.of("FI_TEST_SIZE", "1", "jfabric.test.size", "2")))
                .withMessageContainingAll("FI_TEST_SIZE", "jfabric.test.size");
        assertThat(size.get(Map.of("test.size", "9")))
                .as("another program's property")
                .isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({
        "90,PT1M30S",
        "1m,PT1M",
        "1M,PT1M",
        "' 1.5 Min ',PT1M30S",
        "200ms,PT0.2S",
        "50 µs,PT0.00005S",
        "2 hours,PT2H",
        "0.5,PT0.5S"
    })
    void timesHaveUnits(String text, Duration expected) {
        assertThat(time.get(Map.of("FI_TEST_TIME", text))).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4k", "1MiB", "-1", "2d", "1,5s", "s", "99999999999999999999h"})
    void aBadTimeNamesTheSetting(String text) {
        assertThatExceptionOfType(FabricException.class)
                .isThrownBy(() -> time.get(Map.of("FI_TEST_TIME", text)))
                .withMessageContainingAll("FI_TEST_TIME", text);
    }

    @Test
    void namesDoNotDependOnTheLocale() {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr"));
        try {
            assertThat(Setting.canonicalName("jfabric.shm.dir")).isEqualTo("FI_SHM_DIR");
            assertThat(size.property()).isEqualTo("jfabric.test.size");
            assertThat(Setting.parseSize("1KIB")).isEqualTo(1024);
        } finally {
            Locale.setDefault(before);
        }
    }
}
