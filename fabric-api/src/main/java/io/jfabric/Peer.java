package io.jfabric;

/**
 * A remote endpoint that has been inserted in an {@link AddressVector} ({@code fi_addr_t}). Peers are equal only if
 * they are the same object.
 */
public interface Peer {
    /**
     * Returns this peer's index in its address vector. Indexes are dense and start at 0, so they can index an array.
     */
    int index();

    /** Returns the address that was inserted. */
    Address address();

    /** Returns the identifier that was set with {@link AddressVector#setUserId}, or -1 if none was. */
    long userId();
}
