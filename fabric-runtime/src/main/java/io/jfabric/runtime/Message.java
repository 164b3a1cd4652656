package io.jfabric.runtime;

/**
 * A message that a {@linkplain PointToPoint#probeMatched matched probe} has taken ({@code MPI_Message}). Only this object
 * can receive it, and must do so once. Do not implement this interface.
 */
public interface Message {
    /** Returns the message's sender, tag and length. */
    Status status();

    /** Receives the message, and returns its number of elements ({@code MPI_Mrecv}). */
    long receive(Values data);

    /** Starts to receive the message ({@code MPI_Imrecv}). */
    PendingRequest startReceive(Values data);
}
