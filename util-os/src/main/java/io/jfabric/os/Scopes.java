package io.jfabric.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The lifetimes of segments that have been given away by address, which the JDK therefore cannot check.
 *
 * <p>An arena runs its cleanup actions newest first, except that a confined one runs its oldest before all. So an
 * action that is added after a segment of any other arena has been allocated runs before that segment is freed.
 * {@code ScopesTest} holds the JDK to that.
 */
public final class Scopes {
    /** The most actions that one arena is given, since they last as long as it does. */
    private static final int MAX_ACTIONS = 1 << 16;

    /** A thread to which no memory is confined. */
    private static final Thread NO_OWNER =
            Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(() -> {});

    private static final MemorySegment.Scope GLOBAL = Arena.global().scope();
    private static final Set<Runnable> LISTENERS = ConcurrentHashMap.newKeySet();
    private static final Consumer<MemorySegment> TELL_LISTENERS = Scopes::tellListeners;

    /** For each arena, the ends by the starts of the ranges that had been allocated when it was given an action. */
    private static final Map<MemorySegment.Scope, NavigableMap<Long, Long>> WATCHED = new WeakHashMap<>();

    /** The way to add an action to an arena of which only the scope is known. */
    private record ArenaOf(MemorySegment.Scope scope) implements Arena {
        @Override
        public MemorySegment allocate(long byteSize, long byteAlignment) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {
            throw new UnsupportedOperationException();
        }
    }

    private Scopes() {}

    /** Returns a segment that is as long as any, and whose arena has been closed. */
    @SuppressWarnings("restricted")
    public static MemorySegment closedSegment() {
        try (Arena arena = Arena.ofConfined()) {
            return Window.MEMORY.reinterpret(arena, null);
        }
    }

    /** Tells whether only one thread can use a segment. */
    public static boolean isConfined(MemorySegment segment) {
        return !segment.isAccessibleBy(NO_OWNER);
    }

    /** Returns the same bytes for any thread to use. The caller sees to it that they are not freed meanwhile. */
    @SuppressWarnings("restricted")
    public static MemorySegment unconfined(MemorySegment segment) {
        return segment.reinterpret(Arena.ofAuto(), null);
    }

    /** Has an action run whenever the arena of a {@linkplain #watch watched} segment closes, on the thread that closes it. */
    public static void addListener(Runnable listener) {
        LISTENERS.add(listener);
    }

    /** Undoes {@link #addListener}. The action may still run once. */
    public static void removeListener(Runnable listener) {
        LISTENERS.remove(listener);
    }

    private static void tellListeners(MemorySegment freed) {
        for (Runnable listener : LISTENERS) {
            listener.run();
        }
    }

    /** Has the listeners run when a native segment is freed, if it can, and tells whether they are sure to run before that. */
    @SuppressWarnings("restricted")
    public static boolean watch(MemorySegment segment) {
        if (segment.scope().equals(GLOBAL)) {
            return true;
        }
        long start = segment.address();
        long end = start + segment.byteSize();
        synchronized (WATCHED) {
            NavigableMap<Long, Long> ranges = WATCHED.get(segment.scope());
            if (ranges == null) {
                ranges = new TreeMap<>();
                WATCHED.put(segment.scope(), ranges);
            }
            Map.Entry<Long, Long> before = ranges.lowerEntry(end);
            if (before == null || before.getValue() <= start) { // a range that overlaps is of the same allocation
                if (ranges.size() == MAX_ACTIONS) {
                    return false;
                }
                try {
                    var _ = MemorySegment.NULL.reinterpret(new ArenaOf(segment.scope()), TELL_LISTENERS);
                } catch (IllegalStateException | WrongThreadException e) {
                    return false;
                }
                ranges.put(start, end);
            }
        }
        return !isConfined(segment);
    }
}
