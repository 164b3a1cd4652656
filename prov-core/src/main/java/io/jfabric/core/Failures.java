package io.jfabric.core;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Describes the failures that all providers meet. */
public final class Failures {
    private Failures() {}

    /** Makes a copy, and returns why the buffers could not be reached, or {@code null}. */
    public static <T> @Nullable Failure ofCopy(Copy<T> copy, T buffers, MemorySegment bytes, long offset, long count) {
        try {
            copy.run(buffers, bytes, offset, count);
            return null;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return ofBuffer(e);
        }
    }

    /** Describes what a copy threw when the operation's own buffer could not be reached. */
    public static Failure ofBuffer(Throwable thrown) {
        String cause = thrown instanceof WrongThreadException
                ? "it is confined to a thread other than the one that drove progress"
                : String.valueOf(thrown.getMessage());
        return new Failure(Errno.EFAULT, "the operation's buffer cannot be used: " + cause);
    }

    /** Describes a refusal of the system, for the operations that it fails. */
    public static Failure ofSystem(String doing, OsException refusal) {
        return Failure.of(cannot(doing, refusal));
    }

    /** Describes a refusal of the system, with the remedy if there is a usual one. */
    public static FabricException cannot(String doing, OsException refusal) {
        Errno errno = switch (refusal.errno()) {
            case OsException.EMFILE, OsException.ENFILE -> Errno.EMFILE;
            case OsException.ENOMEM -> Errno.ENOMEM;
            case OsException.EPERM, OsException.EACCES -> Errno.EACCES;
            case OsException.ENOSYS -> Errno.ENOSYS;
            case OsException.EADDRINUSE -> Errno.EADDRINUSE;
            case OsException.EINVAL, OsException.ENAMETOOLONG -> Errno.EINVAL;
            default -> Errno.EOTHER;
        };
        String remedy = switch (refusal.errno()) {
            case OsException.EMFILE, OsException.ENFILE -> "raise the limit on open files (ulimit -n)";
            case OsException.ENOMEM -> "check free memory, ulimit -v and vm.max_map_count";
            case OsException.EPERM -> "a seccomp profile or a security module may forbid the call";
            default -> null;
        };
        return new FabricException(errno, "cannot " + doing + ": " + refusal.getMessage(), remedy, refusal);
    }
}
