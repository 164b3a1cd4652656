package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class EncryptedConformanceTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return Net.TCP.set("FI_EFA_SOFT_ENCRYPT", "on");
    }
}
