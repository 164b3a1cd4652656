package io.jfabric.runtime.launch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchersTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "node7|node7",
                "a,b|a b",
                "n[08-10,15],login|n08 n09 n10 n15 login",
                "r[1-2]-n[3,5]|r1-n3 r1-n5 r2-n3 r2-n5"
            })
    void aSlurmListIsExpanded(String list, String names) {
        assertThat(SlurmNodes.expand(list)).containsExactly(names.split(" ", -1));
    }
}
