package io.jfabric.spi;

import io.jfabric.Errno;
import io.jfabric.FabricException;

/**
 * Why operations end badly. One failure may end many.
 *
 * @param message names the cause, and is shown to the user in each operation's error completion
 */
public record Failure(Errno errno, String message) {
    /** Returns the failure that an exception describes. */
    public static Failure of(FabricException thrown) {
        return new Failure(thrown.errno(), String.valueOf(thrown.getMessage()));
    }
}
