package io.jfabric.efa;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import io.jfabric.standin.Gpu;
import org.junit.jupiter.api.BeforeAll;

class SoftConformanceTest extends ProviderConformance {
    @BeforeAll
    static void provideADevice() {
        Gpu.CUDA.installIfPossible();
    }

    @Override
    protected Hints hints() {
        return Efa.SOFT;
    }
}
