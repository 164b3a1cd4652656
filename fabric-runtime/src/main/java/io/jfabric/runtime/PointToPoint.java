package io.jfabric.runtime;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Messages between two ranks of a {@link Communicator}. A tag is from 0 to {@link Integer#MAX_VALUE}. The messages from
 * one sender are matched in the order in which they were sent. A message is just bytes, so the sender's and the
 * receiver's datatypes are not compared.
 *
 * <p>The buffer of a blocking call may be reused once the call returns. The buffer of a {@code start} method belongs to
 * its {@link PendingRequest} until that has ended. {@link Communicator} says which threads may call.
 *
 * <p>A call that fails throws a {@code FabricException}:
 *
 * <ul>
 *   <li>{@code ETRUNC} means that a message was too long. The receive buffer holds its first bytes, and the
 *       communicator can still be used.
 *   <li>{@code ECONNRESET} means that the call needs a rank that has died or left the job.
 *       Polls throw it too. A receive or a probe for {@link #ANY_SOURCE} needs any one of the other ranks.
 *   <li>{@code EDEADLK} means that all ranks of the job wait for each other.
 *   <li>A receive from {@link #ANY_SOURCE} also fails when a rank dies, if this rank has had a message from it.
 *       After that, every call on any communicator of this job fails.
 * </ul>
 */
public interface PointToPoint {
    /** The source that matches any rank of the communicator ({@code MPI_ANY_SOURCE}). */
    int ANY_SOURCE = -1;

    /** The tag with which a receive or a probe matches any tag ({@code MPI_ANY_TAG}). */
    int ANY_TAG = -1;

    /** The source or destination with which a call does nothing ({@code MPI_PROC_NULL}). */
    int NO_RANK = -2;

    /**
     * Sends a message, and returns once its buffer is free ({@code MPI_Send}). That may be only after the destination
     * has posted its receive.
     */
    void send(Values data, int destination, int tag);

    /** Sends a message, and returns once the destination has received it ({@code MPI_Ssend}). */
    void sendSynchronous(Values data, int destination, int tag);

    /** Receives a message, and returns its number of elements ({@code MPI_Recv}). */
    default long receive(Values data, int source, int tag) {
        return receive(data, source, tag, null);
    }

    /** Receives a message, and returns its number of elements. Fills in {@code status} unless that is {@code null}. */
    long receive(Values data, int source, int tag, @Nullable Status status);

    /**
     * Sends and receives at once, so that neither waits for the other, and returns the number of elements received
     * ({@code MPI_Sendrecv}).
     */
    default long sendReceive(Values outgoing, int destination, Values incoming, int source, int tag) {
        return sendReceive(outgoing, destination, tag, incoming, source, tag, null);
    }

    /**
     * Sends and receives at once with separate tags, and returns the number of elements received. Fills in
     * {@code status} unless that is {@code null}. The two buffers may be the same.
     */
    long sendReceive(
            Values outgoing,
            int destination,
            int sendTag,
            Values incoming,
            int source,
            int receiveTag,
            @Nullable Status status);

    /** Starts a send ({@code MPI_Isend}). */
    PendingRequest startSend(Values data, int destination, int tag);

    /** Starts {@link #sendSynchronous} ({@code MPI_Issend}). */
    PendingRequest startSendSynchronous(Values data, int destination, int tag);

    /** Starts a receive ({@code MPI_Irecv}). */
    PendingRequest startReceive(Values data, int source, int tag);

    /** Waits for a matching message, and describes it in {@code status} without receiving it ({@code MPI_Probe}). */
    void probe(int source, int tag, Status status);

    /**
     * Tells whether a matching message has arrived, without waiting ({@code MPI_Iprobe}). If one has, the call
     * describes it in {@code status} without receiving it.
     */
    boolean tryProbe(int source, int tag, Status status);

    /** Takes a matching message that has arrived, so that no other receive or probe finds it ({@code MPI_Improbe}). */
    Optional<Message> tryProbeMatched(int source, int tag);

    /** Waits for a matching message, and takes it so that no other receive or probe finds it ({@code MPI_Mprobe}). */
    default Message probeMatched(int source, int tag) {
        Optional<Message> found = tryProbeMatched(source, tag);
        while (found.isEmpty()) { // another thread may take what the probe has seen
            probe(source, tag, new Status());
            found = tryProbeMatched(source, tag);
        }
        return found.get();
    }

    /** Receives a message of any size into a new array. A program can thus send objects in an encoding of its own. */
    default byte[] receiveBytes(int source, int tag) {
        return receiveBytes(source, tag, null);
    }

    /**
     * Receives a message of any size into a new array, and fills in {@code status} unless that is {@code null}. A message
     * that no array can hold is dropped, and fails the call with {@code ETRUNC}.
     */
    default byte[] receiveBytes(int source, int tag, @Nullable Status status) {
        Message message = probeMatched(source, tag);
        Status found = message.status();
        if (status != null) {
            status.set(found.source(), found.tag(), found.byteCount());
        }
        byte[] bytes = new byte[found.byteCount() > Integer.MAX_VALUE - Long.BYTES ? 0 : (int) found.byteCount()];
        var _ = message.receive(Values.of(bytes));
        return bytes;
    }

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
