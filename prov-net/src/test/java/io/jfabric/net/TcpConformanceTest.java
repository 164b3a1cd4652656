package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import io.jfabric.standin.Gpu;
import org.junit.jupiter.api.BeforeAll;

class TcpConformanceTest extends ProviderConformance {
    @BeforeAll
    static void provideADevice() {
        Gpu.CUDA.installIfPossible();
    }

    @Override
    protected Hints hints() {
        return Net.TCP;
    }
}
