package io.jfabric.efa;

class FaultyRdmaConformanceTest extends FaultyConformance {
    FaultyRdmaConformanceTest() {
        super(true);
    }
}
