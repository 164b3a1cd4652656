package io.jfabric.runtime;

import org.jspecify.annotations.Nullable;

/**
 * The messages of a {@link Communicator}, between two of its ranks. A tag is from 0 to {@link Integer#MAX_VALUE}. The messages of one
 * sender are matched in the order of their sends. Types are not compared: a message is its bytes.
 *
 * <p>A receive whose message is too long gets its start, and throws {@code ETRUNC}. A call that needs a rank which has died or left
 * throws {@code ECONNRESET}. After {@code ETRUNC}, the communicator can still be used. A rank's death also fails a receive from any source, if the two have exchanged a message, and after that every call on any communicator of this job fails.
 */
public interface PointToPoint {
    /** As a source: any rank of the communicator. */
    int ANY_SOURCE = -1;

    /** As the tag of a receive or a probe: any tag. */
    int ANY_TAG = -1;

    /** As a source or a destination: nobody, so that the call does nothing ({@code MPI_PROC_NULL}). */
    int NO_RANK = -2;

    /** Sends a message, and returns once its buffer is free ({@code MPI_Send}). That may be only after the destination has posted its receive. */
    void send(Values data, int destination, int tag);

    /** Waits for a message, and returns its number of elements ({@code MPI_Recv}). */
    default long receive(Values data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Does the same, and fills in a status if one is given. */
    long receive(Values data, int source, int tag, @Nullable Status status);

    /** Sends and receives at once, so that neither waits for the other, and returns the number of elements received ({@code MPI_Sendrecv}). */
    default long sendReceive(Values outgoing, int destination, Values incoming, int source, int tag) {
        return sendReceive(outgoing, destination, tag, incoming, source, tag, null);
    }

    /** Does the same with two tags, and fills in a status if one is given. The two buffers may be the same. */
    long sendReceive(
            Values outgoing,
            int destination,
            int sendTag,
            Values incoming,
            int source,
            int receiveTag,
            @Nullable Status status);

    /** Starts a send ({@code MPI_Isend}). With 16,384 pending for one destination, this waits for one of them. */
    PendingRequest startSend(Values data, int destination, int tag);

    /** Starts a receive ({@code MPI_Irecv}). */
    PendingRequest startReceive(Values data, int source, int tag);

    /** Waits for a message that a receive would get, describes it, and leaves it ({@code MPI_Probe}). */
    void probe(int source, int tag, Status status);

    /** Does the same if such a message is there, and tells whether it is ({@code MPI_Iprobe}). */
    boolean tryProbe(int source, int tag, Status status);

    /** Sends an array. */
    void send(byte[] data, int destination, int tag);

    /** Receives into an array, and returns the number of elements. */
    default int receive(byte[] data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives into an array, and fills in a status. */
    int receive(byte[] data, int source, int tag, @Nullable Status status);

    /** Starts to send an array. */
    default PendingRequest startSend(byte[] data, int destination, int tag) {
        return startSend(Values.of(data), destination, tag);
    }

    /** Starts to receive into an array. */
    default PendingRequest startReceive(byte[] data, int source, int tag) {
        return startReceive(Values.of(data), source, tag);
    }

    /** Sends an array. */
    void send(int[] data, int destination, int tag);

    /** Receives into an array, and returns the number of elements. */
    default int receive(int[] data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives into an array, and fills in a status. */
    int receive(int[] data, int source, int tag, @Nullable Status status);

    /** Starts to send an array. */
    default PendingRequest startSend(int[] data, int destination, int tag) {
        return startSend(Values.of(data), destination, tag);
    }

    /** Starts to receive into an array. */
    default PendingRequest startReceive(int[] data, int source, int tag) {
        return startReceive(Values.of(data), source, tag);
    }

    /** Sends an array. */
    void send(long[] data, int destination, int tag);

    /** Receives into an array, and returns the number of elements. */
    default int receive(long[] data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives into an array, and fills in a status. */
    int receive(long[] data, int source, int tag, @Nullable Status status);

    /** Starts to send an array. */
    default PendingRequest startSend(long[] data, int destination, int tag) {
        return startSend(Values.of(data), destination, tag);
    }

    /** Starts to receive into an array. */
    default PendingRequest startReceive(long[] data, int source, int tag) {
        return startReceive(Values.of(data), source, tag);
    }

    /** Sends an array. */
    void send(float[] data, int destination, int tag);

    /** Receives into an array, and returns the number of elements. */
    default int receive(float[] data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives into an array, and fills in a status. */
    int receive(float[] data, int source, int tag, @Nullable Status status);

    /** Starts to send an array. */
    default PendingRequest startSend(float[] data, int destination, int tag) {
        return startSend(Values.of(data), destination, tag);
    }

    /** Starts to receive into an array. */
    default PendingRequest startReceive(float[] data, int source, int tag) {
        return startReceive(Values.of(data), source, tag);
    }

    /** Sends an array. */
    void send(double[] data, int destination, int tag);

    /** Receives into an array, and returns the number of elements. */
    default int receive(double[] data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives into an array, and fills in a status. */
    int receive(double[] data, int source, int tag, @Nullable Status status);

    /** Starts to send an array. */
    default PendingRequest startSend(double[] data, int destination, int tag) {
        return startSend(Values.of(data), destination, tag);
    }

    /** Starts to receive into an array. */
    default PendingRequest startReceive(double[] data, int source, int tag) {
        return startReceive(Values.of(data), source, tag);
    }
}
