/**
 * What the protocol needs of a network, which is what an EFA card offers: reliable, unordered packets of bounded size,
 * a receiver that may not be ready, registered memory, and optionally RDMA reads and writes.
 *
 * <p>A domain has a {@link io.jfabric.efa.device.Card}, and each of its endpoints a
 * {@link io.jfabric.efa.device.Device}.
 */
package io.jfabric.efa.device;
