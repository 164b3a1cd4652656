/**
 * Higher-level tools on top of the fabric API. A {@link io.jfabric.runtime.Job} connects the processes that a launcher
 * has started. Its {@link io.jfabric.runtime.Communicator}s offer MPI's messages and collectives. An
 * {@link io.jfabric.runtime.AsyncEndpoint} offers futures and blocking calls to code that does not poll, and a
 * {@link io.jfabric.runtime.StripedEndpoint} spreads large messages over several network cards.
 */
package io.jfabric.runtime;
