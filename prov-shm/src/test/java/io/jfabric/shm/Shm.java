package io.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Partner;
import io.jfabric.conformance.harness.Payload;

/** Hints and short forms for this module's tests. */
final class Shm {
    static final Hints HINTS = Hints.rdm().provider("shm");
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;

    private Shm() {}

    /** Posts a send of a whole buffer, with its tag as its context. */
    static void send(Node node, Address to, long tag, Memory memory) {
        node.post(endpoint -> endpoint.trySendTagged(node.peer(to), tag, memory, 0, memory.byteSize(), tag));
    }

    /** Posts a receive into a whole buffer, with its tag as its context. */
    static Memory receive(Node node, long tag, Memory memory) {
        node.post(endpoint -> endpoint.tryReceiveTagged(tag, memory, 0, memory.byteSize(), tag));
        return memory;
    }

    /** Sends the payload whose seed is the tag, and waits until both sides have seen it right. */
    static void transfer(Partner from, Partner to, long tag, long size) {
        Address target = to.address();
        from.run(node -> send(node, target, tag, Payload.fill(node.allocate(size), tag)));
        to.run(node -> expect(node, tag, size));
        from.run(node -> node.next(tag).success());
    }

    static void expect(Node node, long tag, long size) {
        Memory memory = receive(node, tag, node.allocate(size));
        assertThat(node.next(tag).success().byteCount()).isEqualTo(size);
        Payload.check(memory, tag);
    }
}
