package io.jfabric.core.access;

import java.lang.invoke.VarHandle;

/**
 * Keeps the accesses that one endpoint makes to memory in their order, as other threads and processes see them. A
 * processor lets a load overtake an earlier store, which only a full fence prevents. That is slow, so only the first
 * read after a write runs one.
 */
public final class AccessOrder {
    private boolean hasUnfencedWrite;

    /** Makes the order of an endpoint that has made no access. */
    public AccessOrder() {}

    /** Puts a write after all earlier accesses. */
    public void beforeWrite() {
        VarHandle.releaseFence();
        hasUnfencedWrite = true;
    }

    /** Puts a read, or an atomic, after all earlier accesses. */
    public void beforeRead() {
        if (hasUnfencedWrite) {
            fence();
        } else {
            VarHandle.acquireFence();
        }
    }

    /** Makes all earlier writes visible. */
    public void fence() {
        hasUnfencedWrite = false;
        VarHandle.fullFence();
    }
}
