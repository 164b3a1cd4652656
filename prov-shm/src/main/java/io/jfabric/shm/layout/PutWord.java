package io.jfabric.shm.layout;

import io.jfabric.os.Window;

/**
 * The word by which a receiver lets its sender copy a part of a message into a mapped region, and takes that back.
 *
 * <pre>
 * bits 2-63  the ticket of the latest {@link Records#PUT}
 * bits 0-1   ASKED ─ sender ─► TAKEN ─ sender ─► COPIED, or CLOSED if it has failed
 *              └─ receiver ─► CLOSED
 * </pre>
 *
 * <p>The sender writes to the region only while the word is TAKEN, and the receiver ends no receive in that time.
 */
public final class PutWord {
    private static final long CLOSED = 0;
    private static final long ASKED = 1;
    private static final long TAKEN = 2;
    private static final long COPIED = 3;

    private final long address;

    PutWord(long address) {
        this.address = address;
    }

    private static long word(long ticket, long state) {
        return ticket << 2 | state;
    }

    /** Receiver: opens a put, before it publishes the request. */
    public void ask(long ticket) {
        Window.setRelease(address, word(ticket, ASKED));
    }

    /** Receiver: closes the put, unless the sender has taken it. */
    public void withdraw(long ticket) {
        boolean _ = Window.compareAndSet(address, word(ticket, ASKED), word(ticket, CLOSED));
    }

    /** Sender: takes the put, unless it has been withdrawn. */
    public boolean tryTake(long ticket) {
        return Window.compareAndSet(address, word(ticket, ASKED), word(ticket, TAKEN));
    }

    /** Sender: ends the put that it has taken. */
    public void end(long ticket, boolean copied) {
        Window.setRelease(address, word(ticket, copied ? COPIED : CLOSED));
    }

    /** Receiver: tells whether the sender is copying. Pairs with {@link #end}. */
    public boolean isTaken(long ticket) {
        return Window.getAcquire(address) == word(ticket, TAKEN);
    }

    /** Receiver: tells whether the bytes are in place. Pairs with {@link #end}. */
    public boolean isCopied(long ticket) {
        return Window.getAcquire(address) == word(ticket, COPIED);
    }
}
