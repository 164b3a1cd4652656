/**
 * The one state machine behind every kind of socket. A {@link io.jfabric.streams.core.ByteStream} counts a connection's
 * bytes, and once that is busy starts a {@code Move}, which finds it rings and later takes them away. Channels,
 * blocking streams and the agent's sockets each give it their own way to call TCP.
 */
package io.jfabric.streams.core;
