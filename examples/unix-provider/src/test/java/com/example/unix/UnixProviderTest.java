package com.example.unix;

import io.jfabric.Hints;
import io.jfabric.conformance.ProviderConformance;

class UnixProviderTest extends ProviderConformance {
    @Override
    protected Hints hints() {
        return Hints.rdm().provider("unix");
    }
}
