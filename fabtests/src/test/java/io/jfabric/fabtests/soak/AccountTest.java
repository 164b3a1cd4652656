package io.jfabric.fabtests.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

class AccountTest {
    private final Account account = new Account(Duration.ofSeconds(10));

    /** Posts some messages at a time in seconds. */
    private void post(int count, long second) {
        for (int i = 0; i < count; i++) {
            account.posted(1000 * second);
        }
    }

    private static BitSet only(long bits) {
        return BitSet.valueOf(new long[] {bits});
    }

    @Test
    void aMissingMessageNeedsItsOwnFailureOrALaterErrorThatIsNotTooLate() {
        post(2, 0);
        account.covered(1000);
        post(2, 2);
        account.failed(3);
        post(1, 20);
        account.covered(21_000);
        post(1, 22);
        assertThat(account.check(only(0b100100))).contains("2 runs");
        assertThatThrownBy(() -> account.check(only(0b111011))).hasMessageContaining("message 2 ");
        assertThatThrownBy(() -> account.check(only(0b011111))).hasMessageContaining("message 5 ");
    }
}
