/**
 * Communicators and collectives. A rank has one {@code Messenger}, which owns an endpoint and ends each {@code Activity}: a {@code
 * Transmission}, or the {@code Steps} of a collective. {@code TeamCommunicator} checks a call, and {@code Algorithms} chooses its algorithm, which {@code
 * Moves}, {@code UnevenMoves}, {@code Reductions}, {@code OrderedReductions} and {@code Hierarchy} write as steps. Those run at once for a
 * blocking call, and are recorded for a non-blocking one.
 */
package io.jfabric.runtime.collective;
