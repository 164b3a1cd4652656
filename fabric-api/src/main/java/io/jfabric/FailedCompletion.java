package io.jfabric;

import java.util.Optional;

/**
 * The entry of a completion queue that reports a failure ({@code struct fi_cq_err_entry}). Unlike the entry of a
 * success, this object stays valid after the handler returns.
 */
public interface FailedCompletion extends Completion {
    /** Returns the kind of failure. */
    Errno errno();

    /** Returns what went wrong, in words ({@code fi_cq_strerror}). */
    String message();

    /** Returns the number of bytes that did not fit, after {@link Errno#ETRUNC}, and otherwise 0 ({@code olen}). */
    long discardedBytes();

    /**
     * Returns the address of a received message's sender. After {@link Errno#EADDRNOTAVAIL}, insert it in the address
     * vector to reply. If the entry reports a {@linkplain CompletionFlag#DEPARTURE departure}, or completed sends that
     * may have been lost, this is the address of that peer.
     */
    Optional<Address> sourceAddress();

    /** Returns this failure as an exception. */
    default FabricException toException() {
        return new FabricException(errno(), message());
    }
}
