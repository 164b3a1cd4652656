package io.jfabric.net.protocol.memory;

import io.jfabric.Memory;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.PayloadStore;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Where packets and segments wait: in blocks, so that they take no more room than they have bytes. */
public final class PacketStash implements AutoCloseable {
    /** Some bytes on the stash. Reused. */
    public static final class Item extends LinkedQueue.Node {
        /** What its owner knows it by: a message id, or an offset. */
        public long label;

        public int length;

        @Nullable
        public Item next;

        private int chain;

        /** Returns the memory that it takes. */
        public int cost() {
            return CreditAccount.cost(length);
        }
    }

    private final PayloadStore store = new PayloadStore();
    private final IoCursor cursor = new IoCursor();
    private final Memory draft;
    private @Nullable Item unused;

    /** Makes an empty stash, with room for one packet in which to draft those that must wait. */
    public PacketStash(MemorySegment draft) {
        this.draft = Memory.wrap(draft);
    }

    /** Returns that room. */
    public Memory draft() {
        return draft;
    }

    /** Keeps a copy of some bytes. */
    public Item put(long label, MemorySegment bytes, long offset, int length) {
        Item item = unused == null ? new Item() : unused;
        unused = item.next;
        item.next = null;
        item.label = label;
        item.length = length;
        item.chain = store.put(bytes, offset, length);
        return item;
    }

    /** Copies the first bytes of an item. */
    public void read(Item item, long count, IoCursor target) {
        store.read(item.chain, count, target);
    }

    /** Copies an item to the start of some memory, frees it, and returns its length. */
    public int takeInto(Item item, Memory target) {
        read(item, item.length, cursor.clear().add(target, 0, item.length));
        free(item);
        return item.length;
    }

    /** Returns the memory that all items take. */
    public long byteCount() {
        return store.byteCount();
    }

    /** Gives up an item. */
    public void free(Item item) {
        store.free(item.chain);
        item.next = unused;
        unused = item;
    }

    @Override
    public void close() {
        store.close();
    }
}
