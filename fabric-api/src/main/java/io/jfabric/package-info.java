/**
 * The fabric interface.
 *
 * <p>A program states its needs as {@link io.jfabric.Hints}, and {@link io.jfabric.Fabric} answers with an
 * {@link io.jfabric.Info}. That opens a {@link io.jfabric.Domain}, which makes everything else: an
 * {@link io.jfabric.AddressVector} of peers, a {@link io.jfabric.CompletionQueue}, and an {@link io.jfabric.Endpoint}
 * bound to both. Operations on {@link io.jfabric.Memory} are posted to the endpoint and end as entries of the queue.
 *
 * <p>A caller's bug throws the JDK's usual exception before anything is posted. A failure to set something up throws
 * {@link io.jfabric.FabricException}. Whatever fails later is a {@link io.jfabric.FailedCompletion}.
 *
 * <p>Later releases may add constants to any enum, so give a switch a default. They may add methods to any interface,
 * but only with a default, so a provider keeps working.
 */
package io.jfabric;
