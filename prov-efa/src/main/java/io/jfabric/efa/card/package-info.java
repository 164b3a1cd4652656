/**
 * The fabric {@code efa}: EFA cards, through libibverbs and libefa.
 *
 * <p>A domain has an {@code EfaContext}. Each of its endpoints is an {@code EfaDevice}, which has a {@code Seat} on a
 * {@code QueuePair} and keeps its peers in {@code Destinations}. Two endpoints on one queue pair rely on the library's own
 * locks on each queue. No call is made after the device has closed.
 */
package io.jfabric.efa.card;
