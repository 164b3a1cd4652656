/**
 * The receiving side.
 *
 * <p>The {@code PollSet} says which links to read. An {@code InboundLink} hands each message to the matcher. A rendezvous
 * request becomes a {@code Fetch}, and once a receive has matched it, the link's {@code Fetcher} gets its bytes: straight
 * from the sender's memory through {@code SenderMemory}, or in chunks through the ring, as the {@code PathChooser}
 * advises. Reads, writes and atomics go to the link's {@code AccessServer}.
 */
package io.jfabric.shm.receive;
