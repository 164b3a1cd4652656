package io.jfabric;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure of the fabric, as opposed to a bug in its caller. The message names the cause, and the remedy if known. */
public class FabricException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of failure. */
    private final Errno errno;

    /** Makes an exception without a cause. */
    public FabricException(Errno errno, String message) {
        this(errno, message, null);
    }

    /** Makes an exception with a cause. */
    public FabricException(Errno errno, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errno = requireNonNull(errno);
    }

    /** Returns the kind of failure. */
    public final Errno errno() {
        return errno;
    }
}
