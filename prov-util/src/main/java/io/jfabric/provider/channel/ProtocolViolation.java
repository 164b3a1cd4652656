package io.jfabric.provider.channel;

/** The other side has sent something that the protocol does not allow. The link ends. */
final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    private ProtocolViolation(String message) {
        super(message);
    }

    /** Throws if the peer has done something wrong. */
    static void refuseIf(boolean wrong, String what) {
        if (wrong) {
            throw of(what);
        }
    }

    static ProtocolViolation of(String what) {
        return new ProtocolViolation(what);
    }
}
