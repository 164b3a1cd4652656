package io.jfabric.core;

import static java.util.Objects.requireNonNull;

import java.util.AbstractQueue;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue that is threaded through its elements. Adding needs no memory, so a post cannot fail half done. An
 * {@code ArrayDeque} that fails to grow loses all that it held. Finding and removing an element take constant time.
 *
 * @param <E> the elements, each of which is in at most one queue
 */
public final class LinkedQueue<E extends LinkedQueue.Node> extends AbstractQueue<E> {
    /** What can be in a queue. */
    public static class Node {
        private @Nullable LinkedQueue<?> queue;
        private @Nullable Node next;
        private @Nullable Node previous;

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
        link(tail, element, null);
        return true;
    }

    /** Appends an element, unless it is here already. */
    public void addIfAbsent(E element) {
        if (!contains(element)) {
            link(tail, element, null);
        }
    }

    /** Puts an element first. */
    public void push(E element) {
        link(null, element, head);
    }

    private void link(@Nullable Node previous, Node node, @Nullable Node next) {
        node.queue = this;
        join(previous, node);
        join(node, next);
        size++;
    }

    private void join(@Nullable Node first, @Nullable Node second) {
        if (first == null) {
            head = second;
        } else {
            first.next = second;
        }
        if (second == null) {
            tail = first;
        } else {
            second.previous = first;
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean contains(@Nullable Object element) {
        return element instanceof Node node && node.queue == this;
    }

    @Override
    public boolean remove(@Nullable Object element) {
        if (!(element instanceof Node node && contains(node))) {
            return false;
        }
        join(node.previous, node.next);
        node.queue = null;
        node.previous = null;
        node.next = null;
        size--;
        return true;
    }

    @Override
    public @Nullable E poll() {
        E first = peek();
        return remove(first) ? first : null;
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
