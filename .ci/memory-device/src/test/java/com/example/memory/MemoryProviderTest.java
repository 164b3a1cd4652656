package com.example.memory;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;

@ProviderConformance.OneProcess
class MemoryProviderTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return Hints.rdm().provider(MemoryProvider.NAME);
    }
}
