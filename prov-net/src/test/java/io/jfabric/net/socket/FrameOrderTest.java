package io.jfabric.net.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.core.Options;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Request;
import io.jfabric.net.tcp.TcpCard;
import io.jfabric.os.SocketLoop;
import io.jfabric.spi.Failure;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A device's read, answered frame by frame from a plain socket. */
class FrameOrderTest implements DeviceExtras.Listener {
    private static final long DATA = Frames.header(Frames.DATA, 0, Long.BYTES);
    private static final long ACK = Frames.header(Frames.ACK, Frames.DONE, 0);

    private final MemorySegment target = Arena.ofAuto().allocate(Long.BYTES);
    private boolean ended;
    private Failure outcome;

    @Test
    void aReadSucceedsOnceItHasItsBytes() throws IOException {
        answerRead(DATA, 42, ACK);
        assertThat(outcome).isNull();
        assertThat(target.asByteBuffer().get(0)).isEqualTo((byte) 42);
    }

    @Test
    void aReadThatIsAcknowledgedWithoutItsBytesFails() throws IOException {
        answerRead(ACK);
        assertThat(outcome).isNotNull().extracting(Failure::errno).isEqualTo(Errno.EPROTO);
    }

    private void answerRead(long... words) throws IOException {
        Card card = TcpCard.find(Hints.rdm(), List.of()).getFirst();
        try (SocketLoop socketLoop = new SocketLoop("test");
                Device device = card.openContext(null)
                        .open(new BuiltinSetup(
                                Optional.empty(), Map.of(), null, Options.COMMON, socketLoop, () -> {}));
                ServerSocket peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            WorkRequest read = new WorkRequest(0);
            read.kind = Request.Kind.READ;
            Address address = PlainPeer.addressOf(peer);
            read.path = device.pathTo(address);
            read.local = device.register(Memory.wrap(target), Set.of());
            read.length = Long.BYTES;
            assertThat(device.post(read)).isTrue();
            device.flush(false);

            try (Socket socket = peer.accept()) {
                PlainPeer.answer(socket, address);
                socket.getOutputStream().write(PlainPeer.frame(Frames.WELCOME, 0, 1, new byte[0]));
                while (socket.getInputStream().available() < Frames.LONG_HEADER) {
                    device.poll(this);
                }
                ByteBuffer answer = ByteBuffer.allocate(words.length * Long.BYTES);
                answer.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(words);
                socket.getOutputStream().write(answer.array());
                while (!ended) {
                    device.poll(this);
                }
            }
        }
    }

    @Override
    public void finished(Request request, Failure failure) {
        ended = true;
        outcome = failure;
    }

    @Override
    public void received(Path origin, MemorySegment bytes, long offset, int length) {}

    @Override
    public void written(Path initiator, int length, long data) {}

    @Override
    public boolean admits(Address caller) {
        return true;
    }

    @Override
    public void undelivered(Address peer, Failure failure) {}

    @Override
    public void refused(Request request) {}

    @Override
    public void lost(Path path, Failure failure) {}

    @Override
    public void doubted(Path path) {}

    @Override
    public void forgotten(Path path) {}
}
