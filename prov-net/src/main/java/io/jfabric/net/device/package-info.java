/**
 * What the protocol engine needs of a network: reliable packets of bounded size, registered memory, and optionally RDMA
 * reads and writes.
 *
 * <p>A domain has a {@link io.jfabric.net.device.Card}, and each of its endpoints a {@link io.jfabric.net.device.Device}.
 */
package io.jfabric.net.device;
