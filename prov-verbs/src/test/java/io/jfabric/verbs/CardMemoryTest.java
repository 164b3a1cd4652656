package io.jfabric.verbs;

import static io.jfabric.AllocationHint.DEVICE_NIC_MEM;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.AllocationHint;
import io.jfabric.Capability;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.hmem.Hmem;
import io.jfabric.standin.VerbsCards;
import io.jfabric.standin.VerbsCards.Count;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link AllocationHint#DEVICE_NIC_MEM} on the stand-in. */
class CardMemoryTest {
    private static final Hints HINTS =
            Cards.on("ib_0:2").need(Capability.RMA, Capability.ATOMIC, Capability.MSG, Capability.HMEM);
    private static final int SIZE = 100_003;

    private final Testbed testbed = new Testbed();

    @BeforeAll
    static void install() {
        VerbsCards.install();
    }

    @AfterEach
    void nothingIsLeftOnTheCard() {
        testbed.close();
        assertThat(VerbsCards.count(Count.OBJECTS)).isZero();
    }

    private static byte[] bytesOf(Memory memory) {
        byte[] bytes = new byte[(int) memory.byteSize()];
        Hmem.copy(memory, 0, Memory.wrap(bytes), 0, bytes.length);
        return bytes;
    }

    @Test
    void itStartsAsZerosAndTakesCopiesAtAnyAlignment() {
        MemoryRegion region = testbed.open(HINTS).domain().allocate(23, DEVICE_NIC_MEM);
        assertThat(region.appliedHint()).contains(DEVICE_NIC_MEM);
        byte[] expected = new byte[23];
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            assertThat(bytesOf(region)).isEqualTo(expected);
            int start = random.nextInt(expected.length);
            byte[] piece = new byte[random.nextInt(expected.length - start + 1)];
            random.nextBytes(piece);
            Hmem.copy(Memory.wrap(piece), 0, region, start, piece.length);
            System.arraycopy(piece, 0, expected, start, piece.length);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void peersWriteAndReadIt(boolean sharedMemory) {
        Hints hints = HINTS.set("FI_VERBS_ENABLE_SHM_TRANSFER", String.valueOf(sharedMemory));
        Node owner = testbed.open(hints);
        Node peer = testbed.open(hints);
        MemoryRegion there = owner.domain().allocate(SIZE, DEVICE_NIC_MEM);
        MemoryRegion here = peer.domain().allocate(SIZE, DEVICE_NIC_MEM);
        RemoteRegion shared = owner.endpoint().share(there, RemoteAccess.READ, RemoteAccess.WRITE);
        Memory source = Payload.fill(peer.allocate(SIZE), 1);
        long before = VerbsCards.count(Count.RDMA);
        peer.post(e -> e.tryWrite(peer.peer(owner), shared, 3, source, 3, SIZE - 3, 1));
        peer.next(1).success();
        peer.post(e -> e.tryRead(peer.peer(owner), shared, 3, here, 3, SIZE - 3, 2));
        peer.next(2).success();

        byte[] expected = bytesOf(source);
        Arrays.fill(expected, 0, 3, (byte) 0);
        assertThat(bytesOf(there)).isEqualTo(expected);
        assertThat(bytesOf(here)).isEqualTo(expected);
        assertThat(VerbsCards.count(Count.RDMA) - before).isEqualTo(sharedMemory ? 0 : 2);

        Memory target = owner.allocate(SIZE);
        owner.post(e -> e.tryReceive(target, 0, SIZE, 3));
        peer.post(e -> e.trySend(peer.peer(owner), here, 0, SIZE, 4));
        owner.next(3).success();
        assertThat(bytesOf(target)).isEqualTo(expected);
    }

    @Test
    void theHintFallsBackWithoutSuchMemoryOrWithoutTheCapability() {
        assertThat(testbed.open(HINTS)
                        .domain()
                        .allocate(1 << 20, DEVICE_NIC_MEM)
                        .appliedHint())
                .isEmpty();
        assertThat(testbed.open(Cards.on("roce_0"))
                        .domain()
                        .allocate(8, DEVICE_NIC_MEM)
                        .appliedHint())
                .isEmpty();
        assertThat(testbed.open(Cards.on("ib_0:2").need(Capability.RMA))
                        .domain()
                        .allocate(8, DEVICE_NIC_MEM)
                        .isNative())
                .isTrue();
    }
}
