package io.jfabric.efa;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;

class SoftWithShmConformanceTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return Efa.SOFT.set("FI_EFA_ENABLE_SHM_TRANSFER", "1");
    }
}
