package io.jfabric.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import io.jfabric.standin.Gpu;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults of device memory on every fabric, with the GPU if there is one and a stand-in driver otherwise. */
@ParameterizedClass
@EnumSource(Fabrics.class)
class DeviceTest {
    @AutoClose
    private final Testbed testbed = new Testbed();

    private final DeviceId device = new DeviceId(Gpu.CUDA.install(), 0);
    private final Node sender;
    private final Node receiver;

    DeviceTest(Fabrics fabric) {
        sender = testbed.open(fabric.hints);
        receiver = testbed.open(fabric.hints);
    }

    private static byte[] bytesOf(Memory memory) {
        byte[] bytes = new byte[(int) memory.byteSize()];
        Hmem.copy(memory, 0, Memory.wrap(bytes), 0, bytes.length);
        return bytes;
    }

    /** Sends a host header and a device body into a device header and a host body, and spoils the source at once. */
    private void transfer(int header, int size, long seed) {
        byte[] bytes = Payload.bytes(seed, size);
        int split = Math.min(100, size / 2);
        try (DeviceBuffer body = Hmem.allocate(device, size - header);
                DeviceBuffer front = Hmem.allocate(device, split)) {
            Memory rest = receiver.allocate(size - split);
            Hmem.copy(Memory.wrap(bytes), header, body.memory(), 0, size - header);
            receiver.post(e -> e.tryReceive(new Transfer().add(front.memory()).add(rest)));
            sender.post(e -> e.trySend(new Transfer()
                    .peer(sender.peer(receiver))
                    .add(Memory.wrap(bytes), 0, header)
                    .add(body.memory())));
            sender.next().success();
            Hmem.copy(Memory.wrap(new byte[size]), 0, body.memory(), 0, size - header);

            receiver.next().success();
            assertThat(Arrays.mismatch(bytesOf(front.memory()), 0, split, bytes, 0, split))
                    .isNegative();
            assertThat(Arrays.mismatch(bytesOf(rest), 0, size - split, bytes, split, size))
                    .isNegative();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 3", "16, 4016", "16, 1048576", "0, 67108864"})
    void mixedBuffersAtReusedAddressesGiveTheRightBytes(int header, int size) {
        for (int seed = 0; seed < 3; seed++) {
            transfer(header, size, seed);
        }
    }

    @Test
    void aNewThreadAndAVirtualOneCanSend() throws Exception {
        for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            FutureTask<?> task = new FutureTask<>(() -> transfer(16, Fabrics.MIB, 1), null);
            kind.start(task);
            assertThatCode(task::get).doesNotThrowAnyException();
        }
    }
}
