package io.jfabric.provider.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The messages of one kind, tagged or untagged, that wait for a receive. Each is in three queues at once. */
final class WaitingMessages {
    private final KeyedQueues byArrival = new KeyedQueues();
    private final KeyedQueues byTag = new KeyedQueues();
    private final KeyedQueues byTagAndSource = new KeyedQueues();
    private WaitingMessage[] messages = {};
    private int[] free = {};
    private int freeCount;

    WaitingMessage add(Remote sender, long flags, long tag, long data, long size) {
        if (freeCount == 0) {
            grow();
        }
        WaitingMessage message = messages[free[--freeCount]];
        message.sender = sender;
        message.source = sender.id();
        message.flags = flags;
        message.tag = tag;
        message.data = data;
        message.size = size;
        sender.hold();
        byArrival.add(0, Remote.ANY, message.id);
        byTag.add(tag, Remote.ANY, message.id);
        byTagAndSource.add(tag, message.source, message.id);
        return message;
    }

    /** Returns the oldest message that a receive accepts, or {@code null}. */
    @Nullable
    WaitingMessage find(Operation receive) {
        if (byArrival.isEmpty()) {
            return null;
        }
        int id;
        if (receive.ignore != 0) {
            id = search(receive);
        } else if (receive.remote == null) {
            id = byTag.first(receive.tag, Remote.ANY);
        } else {
            id = byTagAndSource.first(receive.tag, receive.remote.id());
        }
        return id == KeyedQueues.NONE ? null : messages[id];
    }

    private int search(Operation receive) {
        int first = byArrival.first(0, Remote.ANY);
        int id = first;
        while (id != KeyedQueues.NONE && !receive.accepts(messages[id].tag, messages[id].sender)) {
            id = byArrival.after(id, first);
        }
        return id;
    }

    void remove(WaitingMessage message) {
        byArrival.remove(0, Remote.ANY, message.id);
        byTag.remove(message.tag, Remote.ANY, message.id);
        byTagAndSource.remove(message.tag, message.source, message.id);
        requireNonNull(message.sender).release();
        message.sender = null;
        message.account = null;
        message.announcement = null;
        free[freeCount++] = message.id;
    }

    private void grow() {
        int old = messages.length;
        messages = Arrays.copyOf(messages, Math.max(16, 2 * old));
        free = new int[messages.length];
        for (int id = messages.length - 1; id >= old; id--) {
            messages[id] = new WaitingMessage(id);
            free[freeCount++] = id;
        }
    }
}
