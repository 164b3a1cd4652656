package io.jfabric.net.tcp;

import io.jfabric.Address;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.socket.Network;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;

/** A network whose peers are at IP addresses and ports. */
interface TcpNetwork extends Network {
    /** Makes a socket that can connect to or listen on an address of some family. */
    ByteSocket.Inet open(InetAddress family);

    @Override
    default ByteSocket open(Address peer) {
        Identity.check(peer);
        return open(TcpAddresses.socketOf(peer).getAddress());
    }

    @Override
    default boolean connect(ByteSocket socket, Address peer) throws Unreachable {
        InetSocketAddress remote = TcpAddresses.socketOf(peer);
        try {
            return ((ByteSocket.Inet) socket).connect(remote);
        } catch (OsException e) {
            String remedy = remote.getAddress().isLoopbackAddress()
                    ? "is on another host, where it must ask for REMOTE_COMM in its hints"
                    : "this host has no route to that address; see FI_EFA_IFACE";
            throw new Unreachable(
                    "(" + e.getMessage() + "): it has closed or not yet opened, or " + remedy,
                    e.errno() == OsException.ECONNREFUSED);
        }
    }

    @Override
    default byte[] ends(ByteSocket socket) {
        ByteSocket.Inet tcp = (ByteSocket.Inet) socket;
        return TcpAddresses.toBytes(tcp.localAddress(), tcp.remoteAddress());
    }

    /** A connection stays on its host only if both sides see the same two ends, since a tunnel to another host may start and end on loopback. */
    @Override
    default Reach reachOf(ByteSocket socket, byte[] callersEnds) {
        InetSocketAddress local = ((ByteSocket.Inet) socket).localAddress();
        InetSocketAddress remote = ((ByteSocket.Inet) socket).remoteAddress();
        int mismatch = Arrays.mismatch(callersEnds, TcpAddresses.toBytes(remote, local));
        if (mismatch >= 0) {
            return mismatch < Identity.BYTES ? Reach.INDIRECT : Reach.DIRECT;
        }
        boolean areOneHost = local.getAddress().equals(remote.getAddress())
                || (local.getAddress().isLoopbackAddress()
                        && remote.getAddress().isLoopbackAddress());
        return areOneHost ? Reach.SAME_HOST : Reach.DIRECT;
    }
}
