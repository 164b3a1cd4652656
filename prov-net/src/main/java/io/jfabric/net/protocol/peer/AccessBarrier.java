package io.jfabric.net.protocol.peer;

/**
 * Keeps one channel's operations in order, on a device whose packets are. Packets need no help with each other, and nor do
 * reads that take one way. Any other access starts when the earlier ones have ended, and holds up what follows.
 */
public final class AccessBarrier {
    /** How an operation reaches its target. */
    public enum Way {
        PACKET,
        SHORT_READ,
        DEVICE_READ,
        ALONE
    }

    private Way way = Way.PACKET;
    private int open;

    AccessBarrier() {}

    /** Tells whether an operation may start. */
    public boolean admits(Way next) {
        return open == 0 || (next == way && next != Way.ALONE);
    }

    /** Counts an access that has been admitted, until its flow ends. */
    public void enter(Flow flow, Way next) {
        flow.isInBarrier = true;
        way = next;
        open++;
    }

    void leave(Flow flow) {
        open -= flow.isInBarrier ? 1 : 0;
        flow.isInBarrier = false;
    }
}
