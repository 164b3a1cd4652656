package io.jfabric.core.operation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AgesTest {
    private static final long SECOND = 1_000_000_000;
    private static final long DAY = 86_400;

    @Test
    void afterADayEveryAgeIsWithinAnEighthAndFewSamplesAreKept() {
        Ages ages = new Ages();
        for (long second = 1; second <= DAY; second++) {
            ages.sample(second * SECOND, second); // number n is given out in second n
        }
        for (long number = 0; number < DAY; number += 7) {
            long shown = ages.secondsOf(number, DAY * SECOND);
            assertThat(DAY - number).isBetween(shown, shown + shown / 8 + 2);
        }
        assertThat(ages.size()).isLessThan(150);
    }

    @Test
    void whatIsStuckAgesExactlyAndWhatIsNewHasNoAge() {
        Ages ages = new Ages();
        for (long second = 1; second <= 1000; second++) {
            ages.sample(second * SECOND, Math.min(second, 10));
        }
        assertThat(ages.secondsOf(9, 1000 * SECOND)).isEqualTo(990);
        assertThat(ages.secondsOf(10, 1000 * SECOND)).isZero();
    }
}
