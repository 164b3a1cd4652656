package io.jfabric;

/** An entry of an {@link AddressVector} ({@code fi_addr_t}). Peers are equal only if they are the same object. */
public interface Peer {
    /** Returns this peer's place in its vector. Indexes are dense and start at 0, so they can index an array. */
    int index();

    /** Returns the address that was inserted. */
    Address address();

    /** Returns what {@link AddressVector#setUserId} gave this peer, or -1. */
    long userId();
}
