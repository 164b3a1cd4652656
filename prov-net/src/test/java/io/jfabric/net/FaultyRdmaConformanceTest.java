package io.jfabric.net;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class FaultyRdmaConformanceTest extends FaultyConformance {
    FaultyRdmaConformanceTest() {
        super(true);
    }
}
