/**
 * The receiving side.
 *
 * <p>The {@code PollSet} says which links to read. An {@code InboundLink} hands each message to the matcher. A rendezvous
 * request becomes a {@code Fetch}, and once a receive has matched it, the link's {@code Fetcher} gets its bytes. They come in
 * chunks through the ring, or straight from the sender's memory through {@code SenderMemory}, or both ways at once as the
 * {@code PathChooser} advises. The {@code LoanCheck} sees to it that what was pulled had not been freed. Reads, writes and
 * atomics go to the link's {@code AccessServer}, which leaves the bytes of a long write to the fetcher.
 */
package io.jfabric.shm.receive;
