package io.jfabric.efa;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Tag;

/** The fabric efa-soft as users have it, with shared memory. */
@Tag("slow")
class SoftConformanceTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return Hints.rdm().provider("efa").fabric("efa-soft");
    }
}
