package io.jfabric.efa;

class FaultyPacketConformanceTest extends FaultyConformance {
    FaultyPacketConformanceTest() {
        super(false);
    }
}
