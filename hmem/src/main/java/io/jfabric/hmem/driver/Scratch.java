package io.jfabric.hmem.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Zeroed native words for the structures and results of a call. Borrowed, and given back by closing. */
final class Scratch implements AutoCloseable {
    private static final IdlePool<Scratch> IDLE = new IdlePool<>();

    final MemorySegment bytes = Arena.ofAuto().allocate(JAVA_LONG, 32);

    private Scratch() {}

    static Scratch take() {
        Scratch idle = IDLE.take();
        return idle == null ? new Scratch() : idle;
    }

    long address(int word) {
        return bytes.address() + (long) word * Long.BYTES;
    }

    /** Returns a word. Both processors are little-endian, so this also reads an {@code int} result. */
    long get(int word) {
        return bytes.getAtIndex(JAVA_LONG, word);
    }

    void set(int word, long value) {
        bytes.setAtIndex(JAVA_LONG, word, value);
    }

    @Override
    public void close() {
        bytes.fill((byte) 0);
        var _ = IDLE.offer(this);
    }
}
