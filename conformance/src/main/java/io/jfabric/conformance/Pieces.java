package io.jfabric.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Buffer;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import java.util.Arrays;

/** One payload in two buffers, each with a guard byte on either side. */
final class Pieces {
    private final Buffer head;
    private final Buffer body;
    private final int cut;
    private final int size;

    Pieces(Node node, int size, int longestHead, MemoryKind headKind, MemoryKind bodyKind) {
        this.size = size;
        cut = Math.min(longestHead, size / 2);
        head = node.buffer(headKind, cut + 2L);
        body = node.buffer(bodyKind, size - cut + 2L);
    }

    Pieces fill(long seed) {
        byte[] bytes = Payload.bytes(seed, size);
        head.put(1, Arrays.copyOf(bytes, cut));
        body.put(1, Arrays.copyOfRange(bytes, cut, size));
        return this;
    }

    Transfer addTo(Transfer transfer) {
        return transfer.add(head.memory(), 1, cut).add(body.memory(), 1, size - cut);
    }

    /** Posts a receive, whose tag is 7 if it has one. */
    void receive(Node node, boolean tagged) {
        Transfer transfer = addTo(new Transfer().tag(7));
        node.post(endpoint -> tagged ? endpoint.tryReceiveTagged(transfer) : endpoint.tryReceive(transfer));
    }

    void check(long seed) {
        head.check(1, cut, seed);
        byte[] expected = new byte[size - cut + 2];
        System.arraycopy(Payload.bytes(seed, size), cut, expected, 1, size - cut);
        assertEquals(-1, Arrays.mismatch(expected, body.bytes()), "the first wrong byte of the second buffer");
    }
}
