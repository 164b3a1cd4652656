/**
 * The seam between the shared semantics and a provider's way of moving bytes. It is internal, and the only package of this module that shm and efa see; the packages below it implement the endpoint.
 *
 * <p>A provider implements three interfaces. A {@link io.jfabric.provider.TransportDomain} opens a
 * {@link io.jfabric.provider.Transport} for each endpoint, which has a {@link io.jfabric.provider.Route} to each peer.
 * A route takes over {@link io.jfabric.provider.Operation}s. The transport ends them, and hands over what arrives,
 * through its {@link io.jfabric.provider.TransportHost}.
 *
 * <p>The rest is optional. A {@link io.jfabric.provider.Lane} at the sender, and a
 * {@link io.jfabric.provider.MessageSource} with its {@link io.jfabric.provider.Inlet} at the receiver,
 * are the short path for small messages. A {@link io.jfabric.provider.RendezvousRequest} stands for a message whose
 * bytes come later. {@link io.jfabric.provider.ServedAccess} and {@link io.jfabric.provider.MappedRegion} serve reads,
 * writes and atomics.
 */
@NullMarked
package io.jfabric.provider;

import org.jspecify.annotations.NullMarked;
