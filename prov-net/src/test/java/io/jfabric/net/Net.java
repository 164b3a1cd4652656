package io.jfabric.net;

import io.jfabric.Hints;
import io.jfabric.conformance.harness.Node;
import io.jfabric.standin.Garbage;

/** Hints for this module's tests. */
final class Net {
    static final Hints TCP = Hints.rdm().provider("tcp").set("FI_EFA_IFACE", "lo");
    static final Hints KEYED = TCP.set("FI_EFA_AUTH_KEY", "the job's key");
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    private Net() {}

    /** See {@link Garbage#least}. */
    static long leastGarbage(Node node, int size) {
        return Garbage.least(node.domain(), node.endpoint(), node.queue(), node.peer(node), size);
    }

    /** Returns how many operations of a node have taken a protocol. */
    static long uses(Node node, String protocol) {
        return node.endpoint().statistics().operations(protocol);
    }
}
