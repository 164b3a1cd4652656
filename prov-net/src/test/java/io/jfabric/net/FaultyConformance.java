package io.jfabric.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.AfterEach;

/** The kit under reordering and refusals, with ids that wrap. */
@ProviderConformance.OneProcess
abstract class FaultyConformance extends ProviderConformance {
    private final FaultyNetwork network = new FaultyNetwork(1);

    FaultyConformance(boolean rdma) {
        network.rdma = rdma;
        network.reorders = true;
        network.refusals = 0.01;
        network.firstMessageId = rdma ? -5 : Integer.MAX_VALUE - 4;
    }

    @AfterEach
    void nothingStaysRegistered() {
        FaultyNetwork.ALL.remove(network.name);
        assertThat(network.liveRegistrations).isZero();
    }

    @Override
    protected Hints hints() {
        return network.hints();
    }
}
