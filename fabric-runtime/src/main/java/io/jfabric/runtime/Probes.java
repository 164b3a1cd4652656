package io.jfabric.runtime;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The requests of {@link BytesReceive}s that wait for a message, in a line for each filter. Only the first of a line
 * probes, since a message ends every probe that accepts it, and only one of them can have it.
 */
final class Probes {
    private final Map<BytesReceive.Filter, SequencedSet<Request>> lines = new HashMap<>();
    private int size;

    int size() {
        return size;
    }

    /** Puts a request in its line unless it is there, and tells whether it is the first. */
    boolean join(Request request, BytesReceive receive) {
        SequencedSet<Request> line = lines.computeIfAbsent(receive.filter, _ -> new LinkedHashSet<>());
        size += line.add(request) ? 1 : 0;
        return line.getFirst().equals(request);
    }

    boolean contains(Request request) {
        SequencedSet<Request> line = lineOf(request);
        return line != null && line.contains(request);
    }

    private @Nullable SequencedSet<Request> lineOf(Request request) {
        return request.post instanceof BytesReceive receive ? lines.get(receive.filter) : null;
    }

    /** Takes a request out of its line, and returns the one that has become the first by that, if any. */
    @Nullable
    Request leave(Request request) {
        SequencedSet<Request> line = lineOf(request);
        if (line == null) {
            return null;
        }
        boolean wasFirst = line.getFirst().equals(request);
        size -= line.remove(request) ? 1 : 0;
        if (line.isEmpty()) {
            lines.remove(((BytesReceive) request.post).filter);
        }
        return wasFirst && !line.isEmpty() ? line.getFirst() : null;
    }

    Stream<Request> stream() {
        return lines.values().stream().flatMap(SequencedSet::stream);
    }

    void clear() {
        lines.clear();
        size = 0;
    }
}
