/**
 * One interface to host memory and to device memory, such as a GPU's (libfabric's {@code ofi_hmem}).
 *
 * <p>{@link io.jfabric.hmem.Hmem} allocates, copies, identifies and exports memory, and is all that most applications
 * need. {@link io.jfabric.hmem.IoCursor} copies between lists of buffers on any mix of host and devices, and every byte
 * that a provider moves goes through it. An {@link io.jfabric.hmem.IpcCache} opens the allocations of other processes.
 *
 * <p>No driver and no JNA class is loaded until device memory is used or the interfaces are listed.
 */
package io.jfabric.hmem;
