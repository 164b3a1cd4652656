/**
 * One direction of a stream that has moved. Its bytes are then runs in a {@link io.jfabric.streams.ring.Ring} and runs
 * on the TCP connection, and the ring says in which order. {@link io.jfabric.streams.ring.Outbound} chooses, and
 * {@link io.jfabric.streams.ring.Inbound} puts them together again.
 *
 * <p>TCP stays in use for two things, so that nobody ever sleeps on a ring. A reader sleeps in the JDK's own call, and
 * the writer wakes it by sending the first byte of its next write on TCP. A writer that finds the ring full writes to
 * TCP, where it has all of TCP's buffers, and blocks as on any socket.
 */
package io.jfabric.streams.ring;
