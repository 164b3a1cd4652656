package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Outcome;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Buffers on the host and on a device, from a shape such as {@code h16 d4000}. */
final class Iov implements AutoCloseable {
    /** Each buffer starts this far into its memory, so that none is aligned. */
    private static final int SKEW = 3;

    final Transfer transfer = new Transfer();
    private final List<DeviceBuffer> onDevice = new ArrayList<>();

    Iov(DeviceId device, String shape) {
        for (String piece : shape.split(" ", -1)) {
            int length = Integer.parseInt(piece.substring(1));
            if (piece.startsWith("d")) {
                onDevice.add(Hmem.allocate(device, SKEW + length));
            }
            transfer.add(
                    piece.startsWith("d")
                            ? onDevice.getLast().memory()
                            : Memory.wrap(ByteBuffer.allocateDirect(SKEW + length)),
                    SKEW,
                    length);
        }
    }

    Iov fill(long seed) {
        int length = (int) transfer.byteCount();
        new IoCursor().addAll(transfer.buffers()).write(MemorySegment.ofArray(Payload.bytes(seed, length)), 0, length);
        return this;
    }

    void check(long seed, long length) {
        MemorySegment bytes = MemorySegment.ofArray(new byte[(int) length]);
        new IoCursor().addAll(transfer.buffers()).read(bytes, 0, length);
        Payload.check(bytes, seed);
    }

    void send(Node node, Address to) {
        node.post(endpoint -> endpoint.trySend(transfer.peer(node.peer(to))));
    }

    Outcome receive(Node node) {
        node.post(endpoint -> endpoint.tryReceive(transfer));
        return node.next();
    }

    @Override
    public void close() {
        onDevice.forEach(DeviceBuffer::close);
    }
}
