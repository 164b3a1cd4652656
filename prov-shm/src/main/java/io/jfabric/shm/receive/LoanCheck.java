package io.jfabric.shm.receive;

import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.socket.Incoming;
import org.jspecify.annotations.Nullable;

/** Finds out whether the sender's arenas were still open when a message had been pulled from them. */
final class LoanCheck {
    /** A sender that polls answers sooner. One that does not is asked through the socket, which costs it a thread's wake-up. */
    private static final long PATIENCE_NANOS = 40_000;

    private final Incoming connection;
    private final LoanWord word;
    private @Nullable Fetch asked;
    private long askedAt;
    private boolean reminded;

    LoanCheck(Incoming connection) {
        this.connection = connection;
        word = connection.link().loan();
    }

    /** Asks about a fetch, or goes on waiting for its answer. */
    LoanWord.Answer check(Fetch fetch) {
        if (asked != fetch) {
            word.ask(fetch.id);
            asked = fetch;
            askedAt = System.nanoTime();
            reminded = false;
        }
        LoanWord.Answer answer = word.answer();
        if (answer != LoanWord.Answer.NONE_YET) {
            asked = null;
        } else if (!reminded && System.nanoTime() - askedAt > PATIENCE_NANOS) {
            reminded = connection.remindOfLoan();
        }
        return answer;
    }

    /** Tells whether the answer is sure to come, with a wake-up. */
    boolean hasReminded() {
        return reminded;
    }

    /** Forgets a question whose fetch has failed meanwhile. */
    void forget() {
        asked = null;
    }
}
