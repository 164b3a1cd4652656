/**
 * The fabric {@code efa}: EFA cards, through libibverbs and libefa.
 *
 * <p>Set-up calls are exported, and {@code Verbs} finds them. Those of the data path are inline in the headers, so they
 * are reached through the function tables of the {@code SendQueue}, {@code ReceiveQueue} and {@code Completions}. No call is made after the device has closed.
 *
 * <p>A domain has a {@code EfaContext}. Each of its endpoints is a {@code EfaDevice}, which has a {@code Seat} on a {@code QueuePair}
 * and keeps its peers in {@code Destinations}. Two endpoints on one queue pair rely on the library's own locks on each queue.
 */
package io.jfabric.efa.verbs;
