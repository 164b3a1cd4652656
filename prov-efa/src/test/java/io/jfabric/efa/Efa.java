package io.jfabric.efa;

import io.jfabric.conformance.harness.Node;

/** What this module's tests share. */
final class Efa {
    static final int MIB = 1 << 20;

    private Efa() {}

    /** Returns how many operations of a node have taken a protocol. */
    static long uses(Node node, String protocol) {
        return node.endpoint().statistics().operations(protocol);
    }
}
