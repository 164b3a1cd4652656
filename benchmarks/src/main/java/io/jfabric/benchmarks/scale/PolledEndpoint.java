package io.jfabric.benchmarks.scale;

import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.FailedCompletion;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Threading;
import java.lang.foreign.Arena;

/** An endpoint with its own queue, for a benchmark that drives all sides from one thread. */
final class PolledEndpoint {
    private static final CompletionHandler IGNORE = _ -> {};
    private static final CompletionHandler IGNORE_FAILURES = new CompletionHandler() {
        @Override
        public void onCompletion(Completion completion) {}

        @Override
        public void onError(FailedCompletion failure) {}
    };

    final Endpoint endpoint;
    private final AddressVector peers;
    private final CompletionQueue queue;
    private final Memory memory = Memory.wrap(Arena.ofAuto().allocate(256));

    PolledEndpoint(Domain domain) {
        peers = domain.openAddressVector();
        queue = domain.openCompletionQueue(16);
        endpoint = domain.endpoint().bind(peers).bind(queue).enable();
    }

    static Domain openShm() {
        return Domain.open(Fabric.require(Hints.rdm()
                .provider("shm")
                .need(Capability.TAGGED, Capability.DIRECTED_RECV)
                .threading(Threading.DOMAIN)
                .set("FI_UNEXPECTED_BYTES", "1g")));
    }

    Peer meet(PolledEndpoint other) {
        return peers.insert(other.endpoint.address());
    }

    void inject(Peer peer, PolledEndpoint receiver, long tag, int size) {
        while (!endpoint.tryInjectTagged(peer, tag, memory, 0, size)) {
            endpoint.progress();
            receiver.endpoint.progress();
        }
    }

    void post(long tag) {
        while (!endpoint.tryReceiveTagged(tag, memory, 0, memory.byteSize(), 0)) {
            endpoint.progress();
        }
    }

    void awaitFrom(PolledEndpoint sender) {
        while (queue.poll(IGNORE, 1) == 0) {
            sender.endpoint.progress();
        }
    }

    void deliver(Peer peer, PolledEndpoint receiver, int size) {
        receiver.post(0);
        inject(peer, receiver, 0, size);
        receiver.awaitFrom(this);
    }

    /** Directs a receive at another endpoint, closes that, and waits for the receive to fail. */
    void outlive(PolledEndpoint other) {
        Peer peer = meet(other);
        while (!endpoint.tryReceiveTagged(peer, -1, memory, 0, 0, 0)) {}
        other.queue.close();
        while (queue.poll(IGNORE_FAILURES, 1) == 0) {}
        peers.remove(peer);
    }
}
