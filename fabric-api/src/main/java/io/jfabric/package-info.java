/**
 * libfabric's interface in Java: messages, remote memory access (RMA) and atomics between endpoints.
 *
 * <p>A program states its needs as {@link io.jfabric.Hints}, and {@link io.jfabric.Fabric} answers with an
 * {@link io.jfabric.Info}. With that, the program opens a {@link io.jfabric.Domain}, which makes everything else: an
 * {@link io.jfabric.AddressVector} of peers, a {@link io.jfabric.CompletionQueue}, and an {@link io.jfabric.Endpoint}
 * bound to both. The program then posts operations on {@link io.jfabric.Memory} to the endpoint. When an operation
 * ends, the completion queue gets an <em>entry</em> for it.
 *
 * <p>A caller's mistake throws the JDK's usual exception before anything is posted. A failure to set something up
 * throws {@link io.jfabric.FabricException}. An operation that fails after it was posted is reported in the completion
 * queue, as a {@link io.jfabric.FailedCompletion}.
 *
 * <p>Later releases may add constants to any enum, so give a switch a default. They may also add methods to any
 * interface, but only default methods, so that existing providers keep working.
 */
package io.jfabric;
