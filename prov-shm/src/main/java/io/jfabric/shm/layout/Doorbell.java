package io.jfabric.shm.layout;

import io.jfabric.os.Window;

/**
 * One word that a receiver shares with all of its senders. A sender whose link is parked sets that link's bit, so the
 * receiver polls one word in place of any number of idle rings. Links share the 64 bits in turn. The next word says
 * that the receiver sleeps.
 */
public final class Doorbell {
    /** The number of bits. */
    public static final int BITS = Long.SIZE;

    /** The length of the memory. */
    public static final long SIZE = 128;

    private static final long ASLEEP = 8;

    private final long word;

    /** Views a window of {@link #SIZE} bytes. */
    public Doorbell(long address) {
        word = address;
    }

    /** Sender: sets a bit, after publishing a record, and tells whether it must also wake the receiver. */
    public boolean ring(int bit) {
        Window.setBits(word, 1L << bit);
        return Window.getVolatile(word + ASLEEP) != 0 && Window.getAndSet(word + ASLEEP, 0) != 0;
    }

    /** Receiver: asks the next sender that rings for a wake-up. It must {@link #answer} once more before it sleeps. */
    public void askForWakeUp() {
        Window.setFenced(word + ASLEEP, 1);
    }

    /** Receiver: tells whether a bit is set. */
    public boolean hasRung() {
        return Window.getAcquire(word) != 0;
    }

    /** Receiver: clears the bits and returns them. Pairs with {@link #ring}, so their records are visible. */
    public long answer() {
        return hasRung() ? Window.getAndSet(word, 0) : 0;
    }
}
