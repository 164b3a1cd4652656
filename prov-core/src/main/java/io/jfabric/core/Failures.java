package io.jfabric.core;

import io.jfabric.Errno;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** Describes the failures that all providers meet. */
public final class Failures {
    private Failures() {}

    /** Describes what a copy threw when the operation's own buffer could not be reached. */
    public static Failure ofBuffer(Throwable thrown) {
        String cause = thrown instanceof WrongThreadException
                ? "it is confined to a thread other than the one that drove progress"
                : String.valueOf(thrown.getMessage());
        return new Failure(Errno.EFAULT, "the operation's buffer cannot be used: " + cause);
    }

    /** Describes a refusal of the system, with the remedy if there is a usual one. */
    public static Failure ofSystem(String doing, int errno, @Nullable String systemMessage) {
        String message = "cannot " + doing + ": " + systemMessage;
        return switch (errno) {
            case OsException.EMFILE, OsException.ENFILE ->
                new Failure(Errno.EMFILE, message + "; raise the limit on open files (ulimit -n)");
            case OsException.ENOMEM ->
                new Failure(Errno.ENOMEM, message + "; check free memory, ulimit -v and vm.max_map_count");
            case OsException.EPERM ->
                new Failure(Errno.EACCES, message + "; a seccomp profile or a security module may forbid the call");
            case OsException.EACCES -> new Failure(Errno.EACCES, message);
            case OsException.ENOSYS -> new Failure(Errno.ENOSYS, message);
            case OsException.EADDRINUSE -> new Failure(Errno.EADDRINUSE, message);
            case OsException.EINVAL, OsException.ENAMETOOLONG -> new Failure(Errno.EINVAL, message);
            default -> new Failure(Errno.EOTHER, message);
        };
    }
}
