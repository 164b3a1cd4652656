/**
 * The toolkit for providers. You supply byte streams between endpoints, and the toolkit builds the rest of the fabric
 * interface on them: tag matching, flow control, remote memory access, atomics, queues, counters and waiting.
 *
 * <p>Extend {@link io.jfabric.transport.TransportProvider}, and have it open a {@link io.jfabric.transport.Transport}
 * for each endpoint.
 */
@NullMarked
package io.jfabric.transport;

import org.jspecify.annotations.NullMarked;
