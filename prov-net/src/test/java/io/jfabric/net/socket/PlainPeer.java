package io.jfabric.net.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.net.builtin.Identity;
import io.jfabric.os.noise.Handshake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** Either part of a greeting, on a blocking socket, for tests that go on to write their own frames. */
final class PlainPeer {
    private PlainPeer() {}

    /** An endpoint that is to hear such a peer must have these hints. */
    static final Hints CLEAR = Hints.rdm().provider("tcp").domain("lo").set("FI_EFA_SOFT_ENCRYPT", "off");

    static Greeting greetingOf(Address self) {
        return new Greeting(self, _ -> null, Optional.of(false));
    }

    static Address addressOf(ServerSocket socket) {
        byte[] gid = ByteBuffer.allocate(16)
                .putChar(10, Character.MAX_VALUE)
                .put(12, socket.getInetAddress().getAddress())
                .array();
        return Address.of("efa-soft", Identity.of(gid, socket.getLocalPort(), 1).toBytes(), new byte[0], new byte[16]);
    }

    static InetSocketAddress socketOf(Address address) {
        return new InetSocketAddress(
                InetAddress.getLoopbackAddress(),
                Identity.fromBytes(address.identity()).queuePair());
    }

    static void call(Socket socket, Address self, Address target) throws IOException {
        Greeting greeting = greetingOf(self);
        byte[] introduction = greeting.introduction(1, new byte[0]);
        Handshake handshake = greeting.start(target);
        socket.getOutputStream().write(Greeting.opening(handshake, introduction));
        assertThat(handshake.read(hear(socket, Greeting.ANSWER_BYTES))).isEmpty();
        Handshake.Keys keys = handshake.split();
        socket.getOutputStream().write(keys.sending().seal(introduction));
        assertThat(Greeting.encrypts(keys.receiving().open(hear(socket, Greeting.VERDICT_BYTES))))
                .isFalse();
    }

    private static byte[] hear(Socket socket, int length) throws IOException {
        socket.getInputStream().skipNBytes(Frames.HEADER);
        return socket.getInputStream().readNBytes(length);
    }

    static void answer(Socket socket, Address self) throws IOException {
        Greeting.Opened opened =
                greetingOf(self).readOpening(socket.getInputStream().readNBytes(Greeting.OPENING_BYTES));
        Handshake handshake = opened.handshake();
        socket.getOutputStream().write(frame(Frames.GREETING, 0, Greeting.ANSWER_BYTES, handshake.write(new byte[0])));
        socket.getInputStream().skipNBytes(opened.introductionBytes());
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
