/**
 * What an endpoint knows of its pending work.
 *
 * <p>A {@code PooledOperation} is an accepted post that has not ended. The {@code OperationPool} opens and ends it, and
 * the {@code CompletionWriter} turns its end into an entry and a count. The other party to it is a peer in the
 * {@code PeerTable}. All of this is used under the endpoint's guard.
 */
@NullMarked
package io.jfabric.core.operation;

import org.jspecify.annotations.NullMarked;
