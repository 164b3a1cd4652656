/**
 * The endpoint, from a post to its transport.
 *
 * <p>{@code EndpointCore} has its life and its progress, and each class above that adds one family of posts, up to
 * {@link io.jfabric.provider.endpoint.RdmEndpoint}. A post takes the guard, and {@code PostChecks} refuses a caller's
 * mistakes. A receive then goes to the matcher, and anything else through the {@code Dispatcher} to its remote's route,
 * unless it is a simple access to a region that is already mapped.
 */
package io.jfabric.provider.endpoint;
