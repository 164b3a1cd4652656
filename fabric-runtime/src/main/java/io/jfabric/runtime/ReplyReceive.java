package io.jfabric.runtime;

import io.jfabric.Endpoint;
import io.jfabric.Peer;

/** The receive of a reply. If it is withdrawn, {@code sink} takes its place and drops the reply. */
record ReplyReceive(Peer from, AsyncEndpoint.Post receive, AsyncEndpoint.Post sink) implements Receive {
    @Override
    public boolean tryOn(Endpoint endpoint, long context) {
        return receive.tryOn(endpoint, context);
    }
}
