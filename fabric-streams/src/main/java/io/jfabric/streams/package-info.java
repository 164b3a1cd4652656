/**
 * Connected, ordered byte streams that behave like TCP sockets. The two sides greet each other over a TCP connection, and then move
 * their bytes through shared memory or an EFA card if one of those joins them. Otherwise the bytes stay on the socket.
 *
 * <p>For blocking use, take {@link io.jfabric.streams.StreamSocket} and {@link io.jfabric.streams.ServerStreamSocket}. An event loop
 * takes a {@link io.jfabric.streams.StreamLoop}, and registers a {@link io.jfabric.streams.StreamChannel} for each connection.
 */
package io.jfabric.streams;
