package io.jfabric.net;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class FaultyPacketConformanceTest extends FaultyConformance {
    FaultyPacketConformanceTest() {
        super(false);
    }
}
