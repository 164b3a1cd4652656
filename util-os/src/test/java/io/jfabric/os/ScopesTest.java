package io.jfabric.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScopesTest {
    private final List<String> events = new ArrayList<>();
    private final Runnable listener = this::hear;

    private void hear() {
        events.add("told");
    }

    @BeforeEach
    void listen() {
        Scopes.addListener(listener);
    }

    @AfterEach
    void stopListening() {
        Scopes.removeListener(listener);
    }

    @SuppressWarnings("restricted")
    private MemorySegment allocate(Arena arena, String name) {
        return Arena.global().allocate(64).reinterpret(arena, _ -> events.add(name + " freed"));
    }

    @Test
    void listenersHearOfASharedArenaBeforeEachWatchedSegmentIsFreed() {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment first = allocate(arena, "first");
            assertThat(Scopes.watch(first)).isTrue();
            assertThat(Scopes.watch(first.asSlice(8, 8))).isTrue();
            assertThat(Scopes.watch(allocate(arena, "second"))).isTrue();
        }
        assertThat(events).containsExactly("told", "second freed", "told", "first freed");
    }

    @Test
    void aConfinedOrClosedArenaGivesNoPromise() {
        MemorySegment segment;
        try (Arena arena = Arena.ofConfined()) {
            segment = allocate(arena, "it");
            assertThat(Scopes.watch(segment)).isFalse();
        }
        assertThat(events).containsExactlyInAnyOrder("told", "it freed");
        try (Arena arena = Arena.ofShared()) {
            segment = arena.allocate(8);
        }
        assertThat(Scopes.watch(segment)).isFalse();
    }
}
