package io.jfabric.transport;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Tag;

@Tag("slow")
@ProviderConformance.OneProcess
class TrickleConformanceTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return TrickleProvider.HINTS;
    }
}
