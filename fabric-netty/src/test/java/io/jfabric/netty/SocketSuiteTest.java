package io.jfabric.netty;

import io.jfabric.streams.StreamPath;

class SocketSuiteTest extends NettySuite {
    SocketSuiteTest() {
        super(StreamPath.SOCKET);
    }
}
