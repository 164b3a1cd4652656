package io.jfabric.shm.layout;

import io.jfabric.os.Window;
import java.util.function.IntPredicate;

/**
 * The word by which a receiver that has pulled a message asks whether the sender's buffers were still allocated. An
 * arena never opens again, so one that is open after the pull was open throughout.
 *
 * <pre>
 * bits 16-63  a count of the questions
 * bits 2-15   the id of the message
 * bits 0-1    ASKED ─ sender ─► OPEN or FREED
 * </pre>
 */
public final class LoanWord {
    /** What has become of the latest question. */
    public enum Answer {
        NONE_YET,
        OPEN,
        FREED
    }

    private static final long STATE = 3;
    private static final long ASKED = 1;
    private static final long OPEN = 2;
    private static final long FREED = 3;
    private static final int ID_SHIFT = 2;
    private static final int COUNT_SHIFT = 20;

    private final long address;
    private long count;

    LoanWord(long address) {
        this.address = address;
    }

    /** Receiver: asks about a message, after all of its reads. */
    public void ask(int id) {
        Window.setRelease(address, ++count << COUNT_SHIFT | (long) id << ID_SHIFT | ASKED);
    }

    /** Receiver: returns the answer. */
    public Answer answer() {
        long state = Window.getAcquire(address) & STATE;
        return state == ASKED ? Answer.NONE_YET : state == OPEN ? Answer.OPEN : Answer.FREED;
    }

    /** Any thread of the sender: answers, and tells whether there was a question. Pairs with {@link #ask}. */
    public boolean tryAnswer(IntPredicate isOpen) {
        long question = Window.getAcquire(address);
        return (question & STATE) == ASKED
                && Window.compareAndSet(
                        address,
                        question,
                        (question & ~STATE)
                                | (isOpen.test((int) (question >>> ID_SHIFT) & (ShmLink.MAX_PENDING - 1))
                                        ? OPEN
                                        : FREED));
    }
}
