package io.jfabric.shm.ring;

/** The peer has written something that no correct peer would. Its link is cut off. */
public final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Says what the peer wrote. */
    public ProtocolViolation(String message) {
        super(message);
    }
}
