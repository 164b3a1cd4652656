/**
 * The fabric {@code efa-soft}: a device over TCP. A GID is an IP address, and a queue pair's number is a port.
 *
 * <p>The {@code Acceptor} accepts connections on the domain's thread, and admits those whose {@code Greeting} is right.
 * From then on a {@code Connection} belongs to the endpoint's thread, and carries {@code Frames} both ways. A connection of
 * its own starts as a {@code Dial}. When a session ends with packets unacknowledged, an {@code Inquiry} finds out whether
 * that is a loss. All of them reach sockets and time only through {@code Network}, which the tests simulate.
 */
package io.jfabric.efa.soft;
