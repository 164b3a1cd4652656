package io.jfabric.runtime.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchersTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"node7|node7", "a,b|a", "n[07-12,15],login|n07", "rack[1-2]-n[3,5]|rack1-n3"})
    void theFirstHostOfASlurmListIsFound(String list, String first) {
        assertThat(StarLaunchers.firstHost(list)).isEqualTo(first);
    }
}
