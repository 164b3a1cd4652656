package io.jfabric.net.device;

/**
 * A piece of work for a device, which has it from its post until it gives it back. The engine then uses the object
 * again. Devices do not implement this.
 */
public interface Request {
    /** What is to be done. */
    enum Kind {
        /** Send the local bytes as one packet. */
        SEND,
        /** Copy the local bytes to the peer's memory. */
        WRITE,
        /** Copy the peer's memory to the local bytes. */
        READ
    }

    /** Returns what is to be done. */
    Kind kind();

    /** Returns the way to the peer. */
    Path path();

    /** Returns the registration that has the local bytes. */
    Registration local();

    /** Returns where in that the local bytes start. */
    long offset();

    /** Returns the number of bytes. */
    int length();

    /** Returns where a read or a write starts at the peer, in terms of the {@link Registration#address()} there. */
    long remoteAddress();

    /** Returns the {@link Registration#remoteKey()} of the peer's memory. */
    long remoteKey();

    /** Tells whether the target of a write must {@linkplain Device.Listener#written hear of it}. */
    boolean hasData();

    /** Returns the completion data of such a write. */
    long data();

    /** Returns a small number that no other request of this endpoint has, by which hardware can name it. */
    int id();
}
