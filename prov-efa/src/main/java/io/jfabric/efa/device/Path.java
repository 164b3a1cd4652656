package io.jfabric.efa.device;

import io.jfabric.Address;

/** A device's way to one peer. */
public interface Path {
    /** Returns the peer's address. */
    Address address();
}
