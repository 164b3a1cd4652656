package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.jfabric.Envelope;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import org.junit.jupiter.api.Test;

class ClaimTest {
    @Test
    void anEnvelopeThatHoldsAClaimIsNotOverwritten() {
        try (Testbed testbed = new Testbed()) {
            Node node = testbed.open(Shm.HINTS);
            Transfer filter = new Transfer().tag(1);
            Envelope envelope = new Envelope();
            for (int i = 0; i < 2; i++) {
                node.post(e -> e.tryInjectTagged(node.peer(node), 1, Memory.NONE, 0, 0));
            }
            node.post(e -> e.claim(filter, envelope));

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> node.endpoint().claim(filter, envelope));
            node.endpoint().discard(envelope);
            assertThat(node.endpoint().claim(filter, envelope)).isTrue();
        }
    }
}
