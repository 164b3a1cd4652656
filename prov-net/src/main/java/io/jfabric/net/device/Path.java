package io.jfabric.net.device;

import io.jfabric.Address;

/** A device's way to one peer. The engine tells paths apart by identity, and numbers the messages on each from the start. */
public interface Path {
    /** Returns the peer's address. */
    Address address();
}
