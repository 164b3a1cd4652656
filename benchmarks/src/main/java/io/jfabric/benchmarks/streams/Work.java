package io.jfabric.benchmarks.streams;

import static io.jfabric.benchmarks.streams.Contestant.AGENT;
import static io.jfabric.benchmarks.streams.Contestant.AGENT_ON_TCP;
import static io.jfabric.benchmarks.streams.Contestant.NETTY;
import static io.jfabric.benchmarks.streams.Contestant.NETTY_ON_TCP;
import static io.jfabric.benchmarks.streams.Contestant.STREAM_SOCKET;

import java.util.List;

/** What a client does in one turn, and who competes in that. */
enum Work {
    /** A round trip of 64 bytes. */
    ECHO(64, NETTY, NETTY_ON_TCP, AGENT, AGENT_ON_TCP, STREAM_SOCKET),
    /** Writes of 64 KiB, which the server acknowledges after each {@link #BURST}. */
    STREAM(64 << 10, NETTY, NETTY_ON_TCP, AGENT, AGENT_ON_TCP),
    /** The same bytes, sent by {@code transferTo}. */
    FILE(64 << 10, AGENT, AGENT_ON_TCP),
    /** A connection for each round trip. */
    CONNECT(64, NETTY, AGENT),
    /** A JVM for each connect. */
    FIRST_CONNECT(64, NETTY, AGENT, STREAM_SOCKET),
    /** A round trip after a pause in which the server falls asleep. */
    WAKE(64, NETTY),
    /** An echo, while the two loops also have {@link #IDLE_CONNECTIONS} others. */
    CROWDED_ECHO(64, NETTY),
    GRPC_64(64, NETTY),
    GRPC_1M(1 << 20, NETTY);

    static final int BURST = 256;
    static final int IDLE_CONNECTIONS = 10_000;

    final int size;

    @SuppressWarnings("ImmutableEnumChecker") // it is
    final List<Contestant> ours;

    Work(int size, Contestant... ours) {
        this.size = size;
        this.ours = List.of(ours);
    }

    boolean isGrpc() {
        return this == GRPC_64 || this == GRPC_1M;
    }

    /** Returns the number of writes that one answer follows. */
    int burst() {
        return this == STREAM || this == FILE ? BURST : 1;
    }

    int answerSize() {
        return burst() == 1 ? size : 1;
    }
}
