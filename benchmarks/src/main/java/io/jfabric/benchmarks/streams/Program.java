package io.jfabric.benchmarks.streams;

import java.net.InetSocketAddress;

/** The two sides of one work on one transport. */
interface Program {
    /** Starts to serve, and returns the port. */
    int serve() throws Exception;

    void connect(InetSocketAddress server) throws Exception;

    /** Makes some round trips, bursts or calls. */
    void run(int count) throws Exception;
}
