/**
 * The seam between the shared semantics and a provider's way of moving bytes. It is internal, and the only package of this module that shm and efa see; the packages below it implement the endpoint.
 *
 * <p>A provider implements three interfaces. A {@link io.jfabric.core.TransportDomain} opens a
 * {@link io.jfabric.core.EndpointTransport} for each endpoint, which has a {@link io.jfabric.core.Route} to each peer.
 * A route takes over {@link io.jfabric.core.Operation}s. The transport ends them, and hands over what arrives,
 * through its {@link io.jfabric.core.TransportHost}.
 *
 * <p>The rest is optional. A {@link io.jfabric.core.Lane} at the sender, and a
 * {@link io.jfabric.core.MessageSource} with its {@link io.jfabric.core.Inlet} at the receiver,
 * are the short path for small messages. A {@link io.jfabric.core.RendezvousRequest} stands for a message whose
 * bytes come later. {@link io.jfabric.core.ServedAccess} and {@link io.jfabric.core.MappedRegion} serve reads,
 * writes and atomics.
 */
@NullMarked
package io.jfabric.core;

import org.jspecify.annotations.NullMarked;
