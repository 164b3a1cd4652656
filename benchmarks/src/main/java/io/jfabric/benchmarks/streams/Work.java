package io.jfabric.benchmarks.streams;

/** What a client does in one turn. */
enum Work {
    /** A round trip of 64 bytes. */
    ECHO(64),
    /** Writes of 64 KiB, which the server acknowledges after each {@link #BURST}. */
    STREAM(64 << 10),
    /** A round trip after a pause in which the server falls asleep. */
    WAKE(64),
    /** An echo, while the two loops also have {@link #IDLE_CONNECTIONS} others. */
    CROWDED_ECHO(64),
    GRPC_64(64),
    GRPC_1M(1 << 20);

    static final int BURST = 256;
    static final int IDLE_CONNECTIONS = 10_000;

    final int size;

    Work(int size) {
        this.size = size;
    }

    boolean isGrpc() {
        return this == GRPC_64 || this == GRPC_1M;
    }
}
