/**
 * Pairs messages with receives.
 *
 * <p>Transports hand what arrives to the {@code Matcher}, and the endpoint posts its receives there. Whichever of the
 * two comes first waits: a receive in {@code PostedReceives}, or a message in the {@code UnexpectedQueue}. Both sides
 * are indexed by tag and sender, so only a receive with an ignore mask ever searches. A sender's {@code DefaultInlet}
 * is the short path, for a message that fits the first receive in line.
 */
@NullMarked
package io.jfabric.core.matching;

import org.jspecify.annotations.NullMarked;
