/**
 * A Netty 4.2 transport whose connections take shared memory or an EFA card where they can, and TCP otherwise. Give an event loop
 * group {@link io.jfabric.netty.FabricIoHandler#newFactory()}, and a bootstrap {@link io.jfabric.netty.FabricServerSocketChannel} or
 * {@link io.jfabric.netty.FabricSocketChannel}.
 */
package io.jfabric.netty;
