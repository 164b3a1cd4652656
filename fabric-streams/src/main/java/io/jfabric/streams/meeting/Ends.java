package io.jfabric.streams.meeting;

import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HexFormat;

/**
 * A connection as one of its ends sees it.
 *
 * @param isAccepted whether this end is the server's
 */
public record Ends(InetSocketAddress local, InetSocketAddress remote, boolean isAccepted) {
    /** Returns a text that is the same at both ends, unless a proxy or NAT is between them. */
    String fourTuple() {
        return isAccepted ? text(remote) + " " + text(local) : text(local) + " " + text(remote);
    }

    /** Returns an IP address and a port for people to read, without looking up a name. */
    public static String describe(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    private static String text(InetSocketAddress address) {
        return HexFormat.of().formatHex(address.getAddress().getAddress()) + ":" + address.getPort();
    }

    boolean isInThisNamespace() throws SocketException {
        return remote.getAddress().isLoopbackAddress()
                || NetworkInterface.getByInetAddress(remote.getAddress()) != null;
    }
}
