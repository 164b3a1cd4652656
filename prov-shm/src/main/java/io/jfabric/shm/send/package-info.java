/**
 * The sending side.
 *
 * <p>A {@code ShmRoute} lasts as long as its remote, dials it, and queues the sends that cannot go yet. Its
 * {@code OutboundLink} lasts as long as one connection. That writes a small message whole, and announces a large one,
 * or one for which there is no credit; its {@code Streamer} then writes whatever the receiver asks for in chunks.
 */
package io.jfabric.shm.send;
