/**
 * The shm provider.
 *
 * <p>A message goes from a {@code send.ShmRoute} into a {@code ring} of the <em>link</em> from its sender to its
 * receiver, whose {@code receive.InboundLink} hands it to the matcher. {@code layout} says what the two processes share,
 * and {@code socket} how they come to share it and how each learns that the other has gone. {@code ShmTransport} joins
 * these parts for one endpoint.
 */
package io.jfabric.shm;
