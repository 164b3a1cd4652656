/**
 * Communicators, collectives and windows. A rank has one {@code Messenger}, which owns an endpoint and a lock, and ends
 * each {@code Activity}: a {@code Transmission}, the {@code Steps} of a collective, or a window's {@code Accesses} and
 * {@code Locks}. The application's threads poll it as {@code Waits} says, and the {@code ProgressThread} does when they
 * do not.
 *
 * <p>{@code TeamCommunicator} checks a call. {@code TeamCalls} numbers a collective and has its algorithm, in {@code Moves},
 * {@code UnevenMoves}, {@code Butterfly}, {@code Reductions}, {@code OrderedReductions} or {@code Hierarchy}, write the steps. Those run at once
 * for a blocking call, and are recorded for a non-blocking one.
 *
 * <p>Through {@code Control}, the ranks' libraries find out what no single rank can see: calls that differ
 * ({@code CallLog}), ranks that have gone ({@code Departures}), and {@code Deadlocks}.
 */
package io.jfabric.runtime.collective;
