package io.jfabric.provider.completion;

import io.jfabric.Completion;
import io.jfabric.Peer;
import io.jfabric.provider.peer.TablePeer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The reused object through which a handler sees a success. A queue has one for each poll that is under way. */
final class EntryView implements Completion {
    long context;
    long flags;
    long byteCount;
    long tag;
    long data;

    @Nullable
    TablePeer source;

    private final AtomicBoolean claimed = new AtomicBoolean();
    private @Nullable EntryView next;

    /** Returns a view of this chain that no other poll is using. The caller holds the queue's guard. */
    EntryView claim() {
        EntryView view = this;
        while (view.claimed.getAcquire()) {
            if (view.next == null) {
                view.next = new EntryView();
            }
            view = view.next;
        }
        view.claimed.setPlain(true);
        return view;
    }

    /** Gives the view back, without the guard. Pairs with the acquire in {@link #claim}. */
    void release() {
        claimed.setRelease(false);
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
        return "Completion[context " + context + ", " + byteCount + " bytes, tag " + tag + ", source " + source + "]";
    }
}
