/**
 * The endpoint, from a post to its transport.
 *
 * <p>{@link io.jfabric.provider.endpoint.RdmEndpoint} takes the guard and turns each form of post into flags.
 * {@code PostChecks} refuses a caller's mistakes. A send then goes through the {@code Outbox} to its remote's route,
 * and a receive to the inbox.
 */
package io.jfabric.provider.endpoint;
