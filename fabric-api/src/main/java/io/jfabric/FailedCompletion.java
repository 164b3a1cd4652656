package io.jfabric;

import java.util.Optional;

/** The end of an operation that failed ({@code struct fi_cq_err_entry}). Unlike a success, it may be kept. */
public interface FailedCompletion extends Completion {
    /** Returns the kind of failure. */
    Errno errno();

    /** Returns what went wrong, in words ({@code fi_cq_strerror}). */
    String message();

    /** Returns the number of bytes that did not fit, after {@link Errno#ETRUNC}, and otherwise 0 ({@code olen}). */
    long discardedBytes();

    /** Returns the address of a received message's sender, ready to insert after {@link Errno#EADDRNOTAVAIL}. */
    Optional<Address> sourceAddress();

    /** Returns this failure as an exception. */
    default FabricException toException() {
        return new FabricException(errno(), message());
    }
}
