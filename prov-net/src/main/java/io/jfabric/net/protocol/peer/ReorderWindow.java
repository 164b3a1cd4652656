package io.jfabric.net.protocol.peer;

import io.jfabric.net.protocol.memory.PacketStash;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The requests of one peer that have come before their turn. Ids wrap, so only their differences are compared. */
public final class ReorderWindow {
    private static final PacketStash.@Nullable Item[] NONE = {};

    private final int size;
    private PacketStash.@Nullable Item[] slots = NONE;
    private @Nullable Queue<PacketStash.Item> overflow;
    private int expected;
    private int count;

    ReorderWindow(int size, int firstId) {
        this.size = Integer.highestOneBit(2 * size - 1);
        expected = firstId;
    }

    /** Returns how far ahead of its turn an id is, which is negative if that has passed. */
    public int distanceOf(int messageId) {
        return messageId - expected;
    }

    /** Tells whether it is the turn of an id, and no packet waits. */
    public boolean isNext(int messageId) {
        return count == 0 && messageId == expected;
    }

    /** Passes that turn on. */
    public void pass() {
        expected++;
    }

    /** Keeps a packet, whose label is its message id. */
    public void hold(PacketStash.Item packet) {
        count++;
        if (distanceOf((int) packet.label) < size) {
            file(packet);
            return;
        }
        if (overflow == null) {
            overflow = new PriorityQueue<>(
                    (a, b) -> Integer.compare(distanceOf((int) a.label), distanceOf((int) b.label)));
        }
        overflow.add(packet);
    }

    private void file(PacketStash.Item packet) {
        if (slots.length == 0) {
            slots = new PacketStash.Item[size];
        }
        int slot = (int) packet.label & (size - 1);
        packet.next = slots[slot];
        slots[slot] = packet;
    }

    /** Passes the turn on, and removes and returns the list of the packets whose turn it now is. */
    public PacketStash.@Nullable Item advance() {
        expected++;
        if (count == 0) {
            return null;
        }
        while (overflow != null && !overflow.isEmpty() && distanceOf((int) overflow.element().label) < size) {
            file(overflow.remove());
        }
        if (slots.length == 0) {
            return null;
        }
        PacketStash.Item due = slots[expected & (size - 1)];
        slots[expected & (size - 1)] = null;
        for (PacketStash.Item item = due; item != null; item = item.next) {
            count--;
        }
        return due;
    }

    /** Gives up all packets. */
    void clear(PacketStash stash) {
        while (overflow != null && !overflow.isEmpty()) {
            stash.free(overflow.remove());
        }
        for (PacketStash.Item first : slots) {
            for (PacketStash.Item item = first, next; item != null; item = next) {
                next = item.next;
                stash.free(item);
            }
        }
        slots = NONE;
        count = 0;
    }
}
