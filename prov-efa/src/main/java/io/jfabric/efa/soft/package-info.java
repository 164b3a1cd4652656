/**
 * The fabric {@code efa-soft}: a device over TCP. A GID is an IP address, and a queue pair's number is a port.
 *
 * <p>The {@code Acceptor} accepts connections on the domain's thread, and admits those whose {@code Greeting} is right.
 * From then on a {@code Connection} belongs to the endpoint's thread, and carries {@code Frames} both ways.
 */
package io.jfabric.efa.soft;
