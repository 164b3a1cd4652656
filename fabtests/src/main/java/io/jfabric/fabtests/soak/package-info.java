/**
 * The soak test. A {@link io.jfabric.fabtests.soak.Supervisor} starts, pauses and kills
 * {@link io.jfabric.fabtests.soak.Worker} processes, and tells each of the others. A worker keeps a {@code Neighbour}
 * for each, with which it exchanges {@code MessageTraffic}, {@code Notes} and {@code Accesses}. A
 * {@link io.jfabric.fabtests.soak.LinkSoak} instead runs between two hosts, whose link is broken at random.
 */
package io.jfabric.fabtests.soak;
