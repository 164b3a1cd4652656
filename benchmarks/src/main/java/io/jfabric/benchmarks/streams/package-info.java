/** Streams, the Netty transport and gRPC, in turns with Netty's epoll transport on loopback, between two JVMs. */
@NullMarked
package io.jfabric.benchmarks.streams;

import org.jspecify.annotations.NullMarked;
