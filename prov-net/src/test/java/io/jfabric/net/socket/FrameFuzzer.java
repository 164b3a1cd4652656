package io.jfabric.net.socket;

import static io.jfabric.net.socket.PlainPeer.frame;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Threading;
import io.jfabric.net.PacketFuzzer;
import io.jfabric.standin.FuzzInput;
import io.jfabric.standin.Victim;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;

/** Plays a stranger that sends any greeting, and then a peer that knows the secret and sends any frames. */
public final class FrameFuzzer {
    private static final Domain DOMAIN = Domain.open(Fabric.require(PlainPeer.CLEAR.threading(Threading.DOMAIN)));

    private FrameFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        FuzzInput input = new FuzzInput(bytes);
        try (Victim victim = new Victim(DOMAIN);
                ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket socket = new Socket()) {
            Address target = victim.endpoint.address();
            Address self = PlainPeer.addressOf(own);
            byte[] opening = Greeting.opening(PlainPeer.greetingOf(self).start(target), new byte[0]);
            byte[] forged = opening.clone();
            for (int changes = 1 + input.next() % 4; changes > 0; changes--) {
                forged[input.next() % forged.length] ^= (byte) input.next();
            }
            assertEquals(
                    Arrays.equals(forged, opening), PlainPeer.greetingOf(target).readOpening(forged) != null);

            socket.setSoLinger(true, 0); // or the ports would run out
            socket.setTcpNoDelay(true);
            socket.connect(PlainPeer.socketOf(target));
            PlainPeer.call(socket, self, target);
            socket.getOutputStream().write(frame(Frames.READ, 0, 0, new byte[16]));
            while (socket.getInputStream().available() == 0) {
                victim.poll();
            }
            input.know(victim.secrets());
            play(input, victim, self, socket);
        }
    }

    private static void play(FuzzInput input, Victim victim, Address self, Socket socket) {
        try {
            while (input.hasMore()) {
                int kind = input.next() % 11;
                if (kind == 0) {
                    victim.post(input, self);
                } else if (kind == Frames.PACKET) {
                    byte[] packet = PacketFuzzer.packet(input);
                    socket.getOutputStream().write(frame(kind, input.next(), packet.length, packet));
                } else {
                    byte[] frame = frame(kind, input.next(), (int) input.word(), input.fields());
                    socket.getOutputStream()
                            .write(Arrays.copyOf(frame, frame.length + Math.floorMod(input.word(), 1 << 15)));
                }
                victim.poll();
                socket.getInputStream().skipNBytes(socket.getInputStream().available());
            }
        } catch (IOException cutOff) {
            // as it may be
        }
    }
}
