/**
 * The endpoint, from a post to its transport.
 *
 * <p>{@code RdmEndpoint} passes a post to {@code TransmitPosts}, {@code ReceivePosts} or
 * {@code MappedPosts}. That takes the
 * guard, and has {@code PostChecks} refuse a caller's mistakes. A receive then goes to the matcher. An access to a
 * mapped region runs at once. Anything else takes
 * its peer's lane if it can, and otherwise goes through the {@code PostRouter} to the peer's route. The
 * {@code ProgressEngine} drives the transport, which answers through the {@code DefaultTransportHost}.
 */
@NullMarked
package io.jfabric.core.endpoint;

import org.jspecify.annotations.NullMarked;
