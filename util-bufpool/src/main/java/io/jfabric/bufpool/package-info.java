/**
 * Pools of fixed-size off-heap buffers (libfabric's {@code ofi_bufpool}).
 *
 * <p>A {@link io.jfabric.bufpool.BufferPool} takes memory from its {@link io.jfabric.bufpool.Backing} a chunk at a
 * time, cuts each chunk as its {@link io.jfabric.bufpool.PoolGeometry} says, and lends the pieces as
 * {@link io.jfabric.bufpool.PooledBuffer}s.
 */
package io.jfabric.bufpool;
