/**
 * Pairs messages with receives.
 *
 * <p>Transports hand what arrives to the {@link io.jfabric.provider.matching.Matcher}, and the endpoint posts its
 * receives there. Whichever of the two comes first waits: receives in {@code PostedReceives}, messages in
 * {@code UnexpectedQueue} with their bytes in the {@code PayloadStore}. Both sides are indexed by tag and sender, so
 * only a receive with an ignore mask ever searches.
 */
package io.jfabric.provider.matching;
