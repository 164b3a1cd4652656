package io.jfabric.core;

/**
 * What carries the bytes to and from a peer.
 *
 * @param name such as {@code shm} or {@code tcp}
 * @param reason why it does, for people to read
 */
public record PathChoice(String name, String reason) {
    /** That of a peer with which there is no contact. */
    public static final PathChoice NONE = new PathChoice("none", "there is no contact with it now");
}
