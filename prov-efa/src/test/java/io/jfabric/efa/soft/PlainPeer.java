package io.jfabric.efa.soft;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.os.noise.Handshake;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Either part of a greeting, on a blocking socket, for tests that go on to write their own frames. */
final class PlainPeer {
    private PlainPeer() {}

    static void call(Socket socket, Address self, Address target) throws IOException {
        Greeting greeting = new Greeting(self, "", Optional.empty());
        Handshake handshake = greeting.start(target);
        socket.getOutputStream().write(Greeting.opening(handshake));
        assertThat(handshake.read(hear(socket, Greeting.ANSWER_BYTES))).isEmpty();
        Handshake.Keys keys = handshake.split();
        socket.getOutputStream()
                .write(keys.sending()
                        .seal(greeting.introduction(
                                1, (InetSocketAddress) socket.getLocalSocketAddress(), (InetSocketAddress)
                                        socket.getRemoteSocketAddress())));
        assertThat(Greeting.encrypts(keys.receiving().open(hear(socket, Greeting.VERDICT_BYTES))))
                .isFalse();
    }

    private static byte[] hear(Socket socket, int length) throws IOException {
        socket.getInputStream().skipNBytes(Frames.HEADER);
        return socket.getInputStream().readNBytes(length);
    }

    static void answer(Socket socket, Address self) throws IOException {
        Handshake handshake = new Greeting(self, "", Optional.empty())
                .readOpening(socket.getInputStream().readNBytes(Greeting.OPENING_BYTES));
        socket.getOutputStream().write(frame(Frames.GREETING, 0, Greeting.ANSWER_BYTES, handshake.write(new byte[0])));
        socket.getInputStream().skipNBytes(Greeting.INTRODUCTION_BYTES);
        byte[] verdict = Greeting.verdict(new Greeting.Caller(self, 1, false, false));
        socket.getOutputStream()
                .write(frame(
                        Frames.GREETING,
                        0,
                        Greeting.VERDICT_BYTES,
                        handshake.split().sending().seal(verdict)));
    }

    static byte[] frame(int kind, int flags, int length, byte[] rest) {
        return ByteBuffer.allocate(Frames.HEADER + rest.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(Frames.header(kind, flags, length))
                .put(rest)
                .array();
    }
}
