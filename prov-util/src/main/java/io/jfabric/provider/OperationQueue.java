package io.jfabric.provider;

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
        operation.next = null;
        if (tail == null) {
            head = operation;
        } else {
            tail.next = operation;
        }
        tail = operation;
    }

    /** Drops an operation, and tells whether it was in this queue. */
    public boolean remove(Operation operation) {
        Operation before = null;
        for (Operation at = head; at != null; before = at, at = at.next) {
            if (at.id == operation.id) {
                if (before == null) {
                    head = at.next;
                } else {
                    before.next = at.next;
                }
                tail = at.next == null ? before : tail;
                return true;
            }
        }
        return false;
    }

    /** Drops the oldest operation. */
    public void remove() {
        head = requireNonNull(head).next;
        if (head == null) {
            tail = null;
        }
    }
}
