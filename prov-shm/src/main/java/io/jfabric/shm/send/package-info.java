/**
 * The sending side.
 *
 * <p>A {@code ShmRoute} lasts as long as its peer, dials it, and queues the sends that cannot go yet. Its
 * {@code OutboundLink} lasts as long as one connection. Its {@code RequestWriter} writes a small message whole. A large
 * one, or one for which there is no credit, goes through the {@code RendezvousSender}. Its {@code Streamer}
 * writes chunks from the start of the message.
 *
 * <p>A read, write or atomic takes the {@code DirectPath} if its regions are among the link's {@code MappedRegions}, and
 * is otherwise written to the ring by the {@code AccessWriter}. {@code Receipts} end the operations that wait for the
 * receiver to finish with a record.
 */
package io.jfabric.shm.send;
