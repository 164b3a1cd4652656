package io.jfabric.core.completion;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failed operation. Failures are rare, so each is an object of its own. */
public record ErrorEntry(
        long context,
        long flags,
        long byteCount,
        long byteOffset,
        long tag,
        long data,
        @Nullable Peer source,
        Optional<Address> sourceAddress,
        Errno errno,
        String message,
        long discardedBytes)
        implements FailedCompletion {
    @Override
    public String toString() {
        return "FailedCompletion[context " + context + ", " + errno + ": " + message + "]";
    }
}
