package io.jfabric.shm;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import io.jfabric.standin.Gpu;
import org.junit.jupiter.api.BeforeAll;

class ShmConformanceTest extends ProviderConformance {
    @BeforeAll
    static void provideADevice() {
        Gpu.CUDA.installIfPossible();
    }

    @Override
    protected Hints hints() {
        return Shm.HINTS;
    }
}
