package io.jfabric.efa.soft;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.efa.device.Identity;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** The addresses of {@code efa-soft}. The route only repeats the identity for people to read. */
final class TcpAddresses {
    static final String FORMAT = "efa-soft";

    /** The connection id of every endpoint that has a name, since its clients must know its identity beforehand. */
    static final int NAMED = 0;

    private TcpAddresses() {}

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
}
