package io.jfabric.core;

import static java.util.Objects.requireNonNull;

import java.util.AbstractQueue;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue that is threaded through its elements. Adding needs no memory, so a post cannot fail half done. An
 * {@code ArrayDeque} that fails to grow loses all that it held.
 *
 * @param <E> the elements, each of which is in at most one queue
 */
public final class LinkedQueue<E extends LinkedQueue.Node> extends AbstractQueue<E> {
    /** What can be in a queue. */
    public static class Node {
        private @Nullable Node next;

        /** Makes one that is in no queue. */
        protected Node() {}
    }

    private @Nullable Node head;
    private @Nullable Node tail;
    private int size;

    /** Makes an empty queue. */
    public LinkedQueue() {}

    @Override
    public boolean offer(E element) {
        if (tail == null) {
            head = element;
        } else {
            tail.next = element;
        }
        tail = element;
        size++;
        return true;
    }

    /** Puts an element first. */
    public void push(E element) {
        ((Node) element).next = head;
        head = element;
        if (size++ == 0) {
            tail = element;
        }
    }

    @Override
    public @Nullable E poll() {
        Node first = head;
        if (first != null) {
            head = first.next;
            first.next = null;
            if (--size == 0) {
                tail = null;
            }
        }
        return cast(first);
    }

    @Override
    public @Nullable E peek() {
        return cast(head);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Iterator<E> iterator() {
        return Stream.iterate(head, Objects::nonNull, node -> requireNonNull(node).next)
                .map(node -> requireNonNull(cast(node)))
                .iterator();
    }

    @SuppressWarnings("unchecked") // only elements are added
    private @Nullable E cast(@Nullable Node node) {
        return (E) node;
    }
}
