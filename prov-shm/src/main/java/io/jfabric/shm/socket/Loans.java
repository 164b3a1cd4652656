package io.jfabric.shm.socket;

import io.jfabric.Memory;
import io.jfabric.os.Scopes;
import io.jfabric.shm.layout.LoanWord;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.shm.layout.ShmLink;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The arenas of the buffers that one link has shown to its receiver, which may be closed while that pulls.
 *
 * <p>Most arenas say so before they free their memory. The link is then marked, and its receiver asks about each message
 * that it has pulled. It always asks about one from any other arena. The endpoint's thread answers when it polls, and the
 * socket loop's thread when it does not.
 */
public final class Loans implements Runnable {
    private static final Function<Memory, Boolean> WATCH = Loans::watch;

    private final ShmLink link;
    private final LoanWord word;
    private final IntPredicate isOpen = this::isOpen;
    private final Map<Memory, Boolean> watched = new WeakHashMap<>();

    /** By id. A receiver asks about a row only after the request's record has published it. */
    private volatile MemorySegment.@Nullable Scope[][] scopes = {};

    private boolean closed;

    Loans(ShmLink link) {
        this.link = link;
        word = link.loan();
        Scopes.addListener(this);
    }

    /** Notes the arena of one source of a message, and tells whether the receiver must ask about it in any case. */
    public boolean lend(int id, int source, Memory memory) {
        if (id >= scopes.length) {
            MemorySegment.@Nullable Scope[][] more = Arrays.copyOf(scopes, 2 * id + 1);
            for (int row = scopes.length; row < more.length; row++) {
                more[row] = new MemorySegment.Scope[RendezvousPayload.MAX_SOURCES];
            }
            scopes = more;
        }
        boolean tells = watched.computeIfAbsent(memory, WATCH);
        scopes[id][source] = memory.segment().scope();
        // Either this sees the arena closed, or the closer sees the loan: closing a shared arena stops each thread in
        // turn.
        VarHandle.acquireFence();
        return !tells || !memory.isAlive();
    }

    private static boolean watch(Memory memory) {
        return Scopes.watch(memory.segment());
    }

    /** Forgets a message, so that its memory can be collected. */
    public void end(int id) {
        if (id < scopes.length) {
            Arrays.fill(scopes[id], null);
        }
    }

    /** Answers the receiver, and tells whether it had asked. */
    public boolean tryAnswer() {
        return word.tryAnswer(isOpen);
    }

    private boolean isOpen(int id) {
        MemorySegment.@Nullable Scope[][] known = scopes;
        for (int source = 0; id < known.length && source < RendezvousPayload.MAX_SOURCES; source++) {
            MemorySegment.Scope scope = known[id][source];
            if (scope != null && !scope.isAlive()) {
                return false;
            }
        }
        return true;
    }

    /** Takes word that some arena is closing. */
    @Override
    public synchronized void run() {
        if (!closed && !IntStream.range(0, scopes.length).allMatch(isOpen)) {
            link.setLoanFreed();
        }
    }

    synchronized void close() {
        closed = true;
        Scopes.removeListener(this);
    }
}
