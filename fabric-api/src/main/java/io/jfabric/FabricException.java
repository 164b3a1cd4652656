package io.jfabric;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure of the fabric, as opposed to a bug in its caller. The message names the cause, and the remedy if known. */
public class FabricException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of failure. */
    private final Errno errno;

    /** What has gone wrong. */
    private final String reason;

    /** What to do about it, if that is known. */
    private final @Nullable String remedy;

    /** Makes an exception without a cause. */
    public FabricException(Errno errno, String message) {
        this(errno, message, null);
    }

    /** Makes an exception with a cause. */
    public FabricException(Errno errno, String message, @Nullable Throwable cause) {
        this(errno, message, null, cause);
    }

    /** Makes an exception whose message is its reason, followed by its remedy. */
    public FabricException(Errno errno, String reason, @Nullable String remedy, @Nullable Throwable cause) {
        super(remedy == null ? reason : reason + "; " + remedy, cause);
        this.errno = requireNonNull(errno);
        this.reason = reason;
        this.remedy = remedy;
    }

    /** Returns the message without the {@link #remedy()}. */
    public final String reason() {
        return reason;
    }

    /** Returns what the user can do about this failure, if that is known. */
    public final Optional<String> remedy() {
        return Optional.ofNullable(remedy);
    }

    /** Returns the kind of failure. */
    public final Errno errno() {
        return errno;
    }
}
