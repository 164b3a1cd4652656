package io.jfabric.net.packet;

/** A packet that no correct peer sends. It is dropped. */
public final class MalformedPacket extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Says what is wrong. */
    public MalformedPacket(String message) {
        super(message, null, false, false);
    }
}
