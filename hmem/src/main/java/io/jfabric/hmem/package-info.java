/**
 * Host and device memory behind one dispatch (libfabric's {@code ofi_hmem}).
 *
 * <p>{@link io.jfabric.hmem.Hmem} allocates, copies, identifies and exports. {@link io.jfabric.hmem.IoCursor} copies
 * between lists of buffers of any mix, and every byte that a provider moves goes through it. An
 * {@link io.jfabric.hmem.IpcCache} opens the allocations of other processes.
 *
 * <p>No driver is loaded until device memory is used or the interfaces are listed, and no JNA class either.
 */
package io.jfabric.hmem;
