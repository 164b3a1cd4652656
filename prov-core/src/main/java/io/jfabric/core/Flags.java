package io.jfabric.core;

import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.Counted;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;

/**
 * The bits that describe an operation, as constants that the compiler can fold. The low ones are those of
 * {@link CompletionFlag}, and no user sees the others.
 */
public final class Flags {
    public static final long SEND = CompletionFlag.SEND.bit();
    public static final long RECEIVE = CompletionFlag.RECEIVE.bit();
    public static final long MESSAGE = CompletionFlag.MESSAGE.bit();
    public static final long TAGGED = CompletionFlag.TAGGED.bit();
    public static final long REMOTE_DATA = CompletionFlag.REMOTE_DATA.bit();
    public static final long INJECT = CompletionFlag.INJECT.bit();
    public static final long RMA = CompletionFlag.RMA.bit();
    public static final long ATOMIC = CompletionFlag.ATOMIC.bit();
    public static final long READ = CompletionFlag.READ.bit();
    public static final long WRITE = CompletionFlag.WRITE.bit();
    public static final long REMOTE_WRITE = CompletionFlag.REMOTE_WRITE.bit();

    /** On a pending operation: it is a multi-receive buffer. */
    public static final long RELEASE = CompletionFlag.RELEASE.bit();

    /** The bits that an entry may have. */
    public static final long VISIBLE = 0xffff;

    /** Success makes no entry. */
    public static final long SILENT = 1 << 16;

    /** The buffers must have been copied when the post returns. */
    public static final long COPY = 1 << 17;

    /** It may not complete before it has reached the peer. */
    public static final long TRANSMIT = 1 << 18;

    /** It may not complete before the peer has processed it. */
    public static final long DELIVERY = 1 << 19;

    public static final long FENCE = 1 << 20;
    public static final long MORE = 1 << 21;

    /** It is an atomic that has compared values. */
    public static final long COMPARE = 1 << 22;

    /** It is a peer's read or fetching atomic. */
    public static final long REMOTE_READ = 1 << 23;

    /** It makes no entry and is not counted, even if it fails. */
    public static final long UNREPORTED = 1 << 24;

    /** It is a receive that only waits for a message to be there. */
    public static final long PROBE = 1 << 25;

    /** What the {@code tryInject} methods add. */
    public static final long INJECTED = INJECT | SILENT | COPY;

    /** Either kind of one-sided operation. */
    public static final long ACCESS = RMA | ATOMIC;

    /** Any operation that this side starts. */
    public static final long OUTGOING = SEND | READ | WRITE;

    private Flags() {}

    /** Returns the bits of a completion level. */
    public static long of(CompletionLevel level) {
        return switch (level) {
            case INJECT -> 0;
            case TRANSMIT -> TRANSMIT;
            case DELIVERY -> TRANSMIT | DELIVERY;
        };
    }

    /** Returns the bit of the operations that a counter counts. */
    public static long of(Counted kind) {
        return switch (kind) {
            case SEND -> SEND;
            case RECEIVE -> RECEIVE;
            case READ -> READ;
            case WRITE -> WRITE;
            case REMOTE_READ -> REMOTE_READ;
            case REMOTE_WRITE -> REMOTE_WRITE;
        };
    }

    /** Returns the form of an atomic. */
    public static AtomicForm form(long flags) {
        return (flags & COMPARE) != 0 ? AtomicForm.COMPARE : (flags & READ) != 0 ? AtomicForm.FETCH : AtomicForm.UPDATE;
    }

    /** Tells whether a one-sided operation changes its target. The operator matters only for an atomic. */
    public static boolean writes(long flags, AtomicOperator operator) {
        return (flags & ATOMIC) != 0 ? operator != AtomicOperator.READ : (flags & WRITE) != 0;
    }

    /** Tells whether a region allows a one-sided operation. */
    public static boolean isAllowed(long flags, AtomicOperator operator, RemoteRegion region) {
        return ((flags & READ) == 0 || region.allows(RemoteAccess.READ))
                && (!writes(flags, operator) || region.allows(RemoteAccess.WRITE));
    }
}
