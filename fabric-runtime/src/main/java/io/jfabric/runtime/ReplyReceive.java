package io.jfabric.runtime;

import io.jfabric.Endpoint;

/** The receive of a reply. If it is withdrawn, {@code sink} takes its place and drops the reply. */
record ReplyReceive(AsyncEndpoint.Post receive, AsyncEndpoint.Post sink) implements AsyncEndpoint.Post {
    @Override
    public boolean tryOn(Endpoint endpoint, long context) {
        return receive.tryOn(endpoint, context);
    }
}
