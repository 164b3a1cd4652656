package io.jfabric.provider.transport;

import io.jfabric.Address;
import io.jfabric.provider.operation.Remote;
import io.jfabric.provider.operation.Route;

/** Moves the bytes of one endpoint. Every method is called under the endpoint's guard, and none may block. */
public interface Transport {
    /** Returns the endpoint's address. */
    Address address();

    /** Returns a way to a remote, without making contact yet. */
    Route routeTo(Remote remote);

    /** Does a bounded amount of pending work, and returns a count of it. */
    int progress();

    /** Stops peers from reading buffers that were shown to them earlier, because a region is being closed. */
    void withdrawBuffers();

    /** Lets go of every operation without ending it, and of every resource. No peer succeeds in reading afterwards. */
    void close();
}
