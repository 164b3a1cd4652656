package io.jfabric.provider.completion;

import io.jfabric.provider.peer.TablePeer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The entries of a queue, in order, in arrays that double when they are full. */
public final class EntryRing {
    private static final int HARD_CAP = 1 << 18;

    private static final int CONTEXT = 0;
    private static final int FLAGS = 1;
    private static final int BYTE_COUNT = 2;
    private static final int TAG = 3;
    private static final int DATA = 4;
    private static final int WORDS = 5;

    /** In place of the flags: this entry is the oldest of {@link #errors}. */
    private static final long FAILED = -1;

    private final Queue<ErrorEntry> errors = new ArrayDeque<>();
    private final int cap;
    private long[] words;
    private @Nullable TablePeer[] sources;
    private int head;
    private int size;

    EntryRing(int firstCapacity) {
        int capacity = Integer.highestOneBit(2 * firstCapacity - 1);
        words = new long[capacity * WORDS];
        sources = new TablePeer[capacity];
        cap = Math.max(firstCapacity, HARD_CAP);
    }

    /** Tells whether posts and intake must wait. Operations that were accepted before can still add their entries. */
    public boolean isFull() {
        return size >= cap;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Appends a success. */
    public void add(long context, long flags, long byteCount, long tag, long data, @Nullable TablePeer source) {
        if (size == sources.length) {
            grow();
        }
        int slot = (head + size++) & (sources.length - 1);
        int at = slot * WORDS;
        words[at + CONTEXT] = context;
        words[at + FLAGS] = flags;
        words[at + BYTE_COUNT] = byteCount;
        words[at + TAG] = tag;
        words[at + DATA] = data;
        if (sources[slot] != source) { // storing a reference can cost the collector's barrier a full fence
            sources[slot] = source;
        }
    }

    /** Appends a failure. */
    public void add(ErrorEntry error) {
        add(0, FAILED, 0, 0, 0, null);
        errors.add(error);
    }

    /** Removes the oldest entry: returns it if it is a failure, and otherwise shows it in the view. */
    @Nullable
    ErrorEntry removeInto(EntryView view) {
        int slot = head;
        int at = slot * WORDS;
        head = --size == 0 ? 0 : (slot + 1) & (sources.length - 1); // a queue that keeps up stays in one cache line
        if (words[at + FLAGS] == FAILED) {
            return errors.remove();
        }
        view.context = words[at + CONTEXT];
        view.flags = words[at + FLAGS];
        view.byteCount = words[at + BYTE_COUNT];
        view.tag = words[at + TAG];
        view.data = words[at + DATA];
        if (view.source != sources[slot]) {
            view.source = sources[slot];
        }
        return null;
    }

    private void grow() {
        long[] moreWords = new long[2 * words.length];
        @Nullable TablePeer[] moreSources = new TablePeer[2 * size];
        int first = size - head;
        System.arraycopy(words, head * WORDS, moreWords, 0, first * WORDS);
        System.arraycopy(words, 0, moreWords, first * WORDS, head * WORDS);
        System.arraycopy(sources, head, moreSources, 0, first);
        System.arraycopy(sources, 0, moreSources, first, head);
        words = moreWords;
        sources = moreSources;
        head = 0;
    }
}
