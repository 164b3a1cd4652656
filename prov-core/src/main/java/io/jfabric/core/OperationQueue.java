package io.jfabric.core;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A first-in, first-out queue that is threaded through its operations, each of which is in at most one. */
public final class OperationQueue {
    private @Nullable Operation head;
    private @Nullable Operation tail;

    /** Makes an empty queue. */
    public OperationQueue() {}

    /** Tells whether there is no operation. */
    public boolean isEmpty() {
        return head == null;
    }

    /** Returns the oldest operation, or {@code null}. */
    public @Nullable Operation peek() {
        return head;
    }

    /** Appends an operation. */
    public void add(Operation operation) {
        operation.queue = this;
        operation.next = null;
        operation.previous = tail;
        if (tail == null) {
            head = operation;
        } else {
            tail.next = operation;
        }
        tail = operation;
    }

    /** Drops an operation, and tells whether it was in this queue. */
    public boolean remove(Operation operation) {
        if (operation.queue != this) {
            return false;
        }
        operation.queue = null;
        if (operation.previous == null) {
            head = operation.next;
        } else {
            operation.previous.next = operation.next;
        }
        if (operation.next == null) {
            tail = operation.previous;
        } else {
            operation.next.previous = operation.previous;
        }
        return true;
    }

    /** Drops the oldest operation. */
    public void remove() {
        boolean _ = remove(requireNonNull(head));
    }
}
