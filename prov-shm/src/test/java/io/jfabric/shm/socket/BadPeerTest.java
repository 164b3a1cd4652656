package io.jfabric.shm.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.os.Descriptor;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.RingWriter;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A hand-made sender that breaks the protocol is told why and cut off, and the endpoint goes on. */
class BadPeerTest {
    private static final Hints HINTS = Hints.rdm().provider("shm").set("FI_UNEXPECTED_BYTES", "0");

    @AutoClose
    private final Testbed testbed = new Testbed();

    private final Node node = testbed.open(HINTS);

    @AutoClose
    private final UnixSocket socket = UnixSocket.connect(ShmAddresses.socketName(node.address(), null));

    @AutoClose
    private final Descriptor file = SharedMemory.create("test", ShmLink.SIZE);

    @AutoClose
    private final Window window = new Window(file, ShmLink.SIZE);

    private final RingWriter ring = new RingWriter(window.address(), ShmLink.REQUESTS);
    private final byte[] greeting = new ControlMessage.Greeting(0, 0, Address.parse("shm://bad")).encode();

    private String refusal() {
        AtomicReference<String> reason = new AtomicReference<>();
        testbed.driveUntil("a refusal", () -> {
            UnixSocket.Received received = socket.receive(ControlMessage.MAX_BYTES);
            if (received != null
                    && ControlMessage.decode(received.bytes()) instanceof ControlMessage.Refusal(String text)) {
                reason.set(text);
            }
            return reason.get() != null;
        });
        return reason.get();
    }

    @AfterEach
    void theEndpointStillWorks() {
        node.post(e -> e.tryInjectTagged(node.peer(node), 1, Memory.NONE, 0, 0));
        node.post(e -> e.tryReceiveTagged(1, Memory.NONE, 0, 0, 1));
        node.next(1).success();
    }

    @Test
    void anotherVersionIsRefusedByName() {
        socket.send(ByteBuffer.wrap(greeting).putInt(4, 99).array(), file);
        assertThat(refusal()).contains("version 99", "version " + ShmLink.VERSION);
    }

    @Test
    void aFileThatIsTooSmallIsNotMapped() {
        try (Descriptor small = SharedMemory.create("test", 4096)) {
            socket.send(greeting, small);
        }
        assertThat(refusal()).contains("fewer than");
    }

    @ParameterizedTest
    @CsvSource({
        "31,0,no record of kind",
        "3,8,not asked for",
        "2,17,a rendezvous request has",
        "1,16385,without credit",
        "7,8,has 0 ranges",
        "9,8,has not begun",
        "10,0,no mapping allows"
    })
    void aFalseRecordIsRefused(int kind, int length, String expected) {
        ring.publish(kind, 0, 0, ring.claim(length), length);
        socket.send(greeting, file);
        assertThat(refusal()).contains(expected);
    }

    @Test
    void messagesBeyondTheCreditAreRefused() {
        for (int i = 0; i < 3; i++) {
            ring.publish(Records.EAGER, 0, 0, ring.claim(16 << 10), 16 << 10);
        }
        socket.send(greeting, file);
        assertThat(refusal()).contains("without credit");
    }
}
