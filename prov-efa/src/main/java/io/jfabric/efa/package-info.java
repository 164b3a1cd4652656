/**
 * The efa provider.
 *
 * <p>An endpoint's {@code EfaTransport} sends each peer's traffic one of two ways, into one matcher: through shm, or
 * through the engine in {@code protocol}, which speaks in {@code packet}s over a {@code device}. The card's device is
 * in {@code verbs}, and the one over TCP in {@code soft}.
 */
package io.jfabric.efa;
