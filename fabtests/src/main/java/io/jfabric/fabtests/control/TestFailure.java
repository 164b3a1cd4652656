package io.jfabric.fabtests.control;

/** A failure whose message is all that the user needs to see. */
public final class TestFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Names the cause and the remedy. */
    public TestFailure(String message) {
        super(message);
    }
}
