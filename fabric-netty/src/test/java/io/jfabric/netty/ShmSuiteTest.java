package io.jfabric.netty;

import io.jfabric.streams.StreamPath;

class ShmSuiteTest extends NettySuite {
    ShmSuiteTest() {
        super(StreamPath.SHM);
    }
}
