package io.jfabric.core.completion;

import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.Peer;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A place in a queue, which a handler sees directly if it holds a success. */
final class Entry implements Completion {
    private static final VarHandle LENT = ConstantBootstraps.fieldVarHandle(
            MethodHandles.lookup(), "lent", VarHandle.class, Entry.class, boolean.class);

    long context;
    long flags;
    long byteCount;
    long byteOffset;
    long tag;
    long data;

    @Nullable
    Peer source;

    @Nullable
    ErrorEntry error;

    /** Set under the queue's guard as a handler gets this entry, and cleared without the guard when it returns. */
    boolean lent;

    /** Pairs with the release in {@link #handTo}: the handler's reads come before the entry is overwritten. */
    boolean isLent() {
        return (boolean) LENT.getAcquire(this);
    }

    void handTo(CompletionHandler handler) {
        try {
            ErrorEntry failure = error;
            if (failure == null) {
                handler.onCompletion(this);
            } else {
                error = null;
                handler.onError(failure);
            }
        } finally {
            LENT.setRelease(this, false);
        }
    }

    @Override
    public long context() {
        return context;
    }

    @Override
    public long flags() {
        return flags;
    }

    @Override
    public long byteCount() {
        return byteCount;
    }

    @Override
    public long byteOffset() {
        return byteOffset;
    }

    @Override
    public long tag() {
        return tag;
    }

    @Override
    public long data() {
        return data;
    }

    @Override
    public @Nullable Peer source() {
        return source;
    }

    @Override
    public String toString() {
        return EntryRing.describe(this);
    }
}
