package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
    @Test
    void eachFormGivesItsSizes() {
        assertThat(Sizes.parse("5g")).containsExactly(5L << 30);
        assertThat(Sizes.parse("L:8, 4k")).containsExactly(8L, 4096L);
        assertThat(Sizes.parse("r:0,4,10")).containsExactly(0L, 4L, 8L);
        assertThat(Sizes.parse("ALL")).startsWith(0L, 1L, 2L, 3L, 4L, 6L).endsWith(6L << 20, 8L << 20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "l:", "l:8,", "r:1,0,9", "r:9,1,1", "r:1,2", "r:0,1,1g", "-1"})
    void anythingElseIsRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Sizes.parse(text));
    }
}
