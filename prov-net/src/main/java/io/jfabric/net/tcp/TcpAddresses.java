package io.jfabric.net.tcp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.socket.Greeting;
import io.jfabric.os.noise.Handshake;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;

/** The addresses of {@code efa-soft}. The route only repeats the identity for people to read. */
final class TcpAddresses {
    static final String FORMAT = "efa-soft";

    /** The connection id of every endpoint that has a name, since its clients must know its identity beforehand. */
    static final int NAMED = 0;

    static final int SECRET_BYTES = 16;

    private TcpAddresses() {}

    /** A named endpoint's key does not depend on its identity, since a caller behind a forwarded port knows it by another. */
    static Greeting.SharedKeys sharedKeys(String jobKey) {
        return listener -> jobKey.isEmpty()
                ? null
                : Handshake.deriveKey(
                        jobKey.getBytes(UTF_8), isNamed(listener) ? FORMAT.getBytes(US_ASCII) : listener.identity());
    }

    static Address of(InetAddress host, int port, int connectionId, byte[] secret) {
        byte[] ip = host.getAddress();
        byte[] gid = ByteBuffer.allocate(16)
                .putChar(10, Character.MAX_VALUE)
                .put(16 - ip.length, ip)
                .array(); // ::ffff:a.b.c.d
        return of(Identity.of(gid, port, connectionId), secret);
    }

    static Address of(Identity identity, byte[] secret) {
        InetSocketAddress socket = socketOf(identity);
        return Address.of(
                FORMAT,
                identity.toBytes(),
                (socket.getAddress().getHostAddress() + ":" + socket.getPort()).getBytes(US_ASCII),
                secret);
    }

    static boolean isNamed(Address address) {
        return Identity.fromBytes(address.identity()).connectionId() == NAMED;
    }

    static InetSocketAddress socketOf(Address address) {
        return socketOf(Identity.fromBytes(address.identity()));
    }

    static InetSocketAddress socketOf(Identity identity) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(identity.gid()), identity.queuePair());
        } catch (UnknownHostException anyGidHasTheRightLength) {
            throw new AssertionError(anyGidHasTheRightLength);
        }
    }

    /** Returns the two ends of a connection, each as an identity. */
    static byte[] toBytes(InetSocketAddress first, InetSocketAddress second) {
        ByteBuffer ends = ByteBuffer.allocate(2 * Identity.BYTES);
        for (InetSocketAddress end : List.of(first, second)) {
            ends.put(of(end.getAddress(), end.getPort(), 0, new byte[0]).identity());
        }
        return ends.array();
    }
}
