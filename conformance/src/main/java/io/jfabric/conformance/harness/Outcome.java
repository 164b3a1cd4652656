package io.jfabric.conformance.harness;

import io.jfabric.Address;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Peer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a queue's entry, which has the parts of a {@link Completion}.
 *
 * @param source the sender's index in the address vector, or -1
 * @param errno {@code null} for a success
 */
public record Outcome(
        long context,
        long flags,
        long byteCount,
        long byteOffset,
        long tag,
        long data,
        int source,
        @Nullable Errno errno,
        String message,
        long discardedBytes,
        @Nullable Address sourceAddress)
        implements java.io.Serializable {

    /** Returns a handler that copies each entry, good or bad, to a consumer. */
    public static CompletionHandler recorder(Consumer<Outcome> consumer) {
        return new CompletionHandler() {
            @Override
            public void onCompletion(Completion completion) {
                consumer.accept(copy(completion, null, "", 0));
            }

            @Override
            public void onError(FailedCompletion failure) {
                consumer.accept(copy(failure, failure.errno(), failure.message(), failure.discardedBytes()));
            }
        };
    }

    private static Outcome copy(Completion entry, @Nullable Errno errno, String message, long discarded) {
        Peer source = entry.source();
        return new Outcome(
                entry.context(),
                entry.flags(),
                entry.byteCount(),
                entry.byteOffset(),
                entry.tag(),
                entry.data(),
                source == null ? -1 : source.index(),
                errno,
                message,
                discarded,
                entry instanceof FailedCompletion failure
                        ? failure.sourceAddress().orElse(null)
                        : null);
    }

    /** Tells whether a flag is set. */
    public boolean is(CompletionFlag flag) {
        return (flags & flag.bit()) != 0;
    }

    /** Returns this outcome, or fails the test if it is a failure. */
    public Outcome success() {
        if (errno != null) {
            throw new AssertionError("expected a success, not " + this);
        }
        return this;
    }

    /** Returns this outcome, or fails the test if it is not one of some failures. */
    public Outcome failure(Errno... expected) {
        if (!Arrays.asList(expected).contains(errno)) {
            throw new AssertionError("expected " + Arrays.toString(expected) + ", not " + this);
        }
        return this;
    }
}
