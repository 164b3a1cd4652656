package io.jfabric.streams.ring;

/** Copies ranges between a writer's own copy of a {@link Ring} and the reader's, which is on another host. */
public interface Mirror {
    /** Starts to copy a range to the reader. */
    void push(int offset, int length);

    /** Starts to copy a range from the reader. */
    void pull(int offset, int length);

    /** Waits for all copies that have been started, and tells whether they have succeeded within a time. */
    boolean finish(long nanos);

    /**
     * Tells whether the first copy has ended, well or not. It may need a connection, and so take far longer than the later ones.
     * The first call starts it, and waits for a time.
     */
    boolean hasMadeContact(long nanos);
}
