package io.jfabric.runtime;

import io.jfabric.Endpoint;
import io.jfabric.Peer;
import org.jspecify.annotations.Nullable;

/** A post that is a receive. */
interface Receive extends AsyncEndpoint.Post {
    /** Returns the peer at which it is directed, if any. */
    @Nullable
    Peer from();

    /** One into the caller's buffer. If that of a reply is withdrawn, {@code sink} takes its place and drops the reply. */
    record Plain(@Nullable Peer from, AsyncEndpoint.Post post, AsyncEndpoint.@Nullable Post sink) implements Receive {
        @Override
        public boolean tryOn(Endpoint endpoint, long context) {
            return post.tryOn(endpoint, context);
        }
    }
}
