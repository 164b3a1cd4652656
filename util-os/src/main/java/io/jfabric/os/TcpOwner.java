package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/**
 * What the kernel knows of one end of a TCP connection in this network namespace ({@code sock_diag}).
 *
 * @param cookie a number that no other socket of the namespace has had, or will have
 */
public record TcpOwner(int userId, long cookie) {
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int AF_NETLINK = 16;
    private static final int SOCK_DGRAM = 2;
    private static final int NETLINK_SOCK_DIAG = 4;
    private static final short SOCK_DIAG_BY_FAMILY = 20;
    private static final short NLM_F_REQUEST = 1;
    private static final byte IPPROTO_TCP = 6;
    private static final byte TCP_LISTEN = 10;
    private static final int ADDRESS_SIZE = 16;

    // struct nlmsghdr, and then struct inet_diag_req_v2 or struct inet_diag_msg
    private static final int REQUEST_SIZE = 72;
    private static final int REPLY_SIZE = 1024;
    private static final int TYPE = 4;
    private static final int STATE = 17;
    private static final int COOKIE = 60;
    private static final int USER = 80;
    private static final int INODE = 84;

    /** Finds the socket that has two addresses, if a process has it open. One that waits to be accepted is not found. */
    public static Optional<TcpOwner> of(InetSocketAddress local, InetSocketAddress remote) {
        ByteBuffer request = ByteBuffer.allocate(REQUEST_SIZE).order(ByteOrder.nativeOrder());
        request.putInt(REQUEST_SIZE)
                .putShort(SOCK_DIAG_BY_FAMILY)
                .putShort(NLM_F_REQUEST)
                .putLong(0);
        request.put((byte) (local.getAddress() instanceof Inet4Address ? AF_INET : AF_INET6))
                .put(IPPROTO_TCP);
        request.putShort((short) 0).putInt(-1).order(ByteOrder.BIG_ENDIAN); // any state
        request.putShort((short) local.getPort()).putShort((short) remote.getPort());
        request.put(Arrays.copyOf(local.getAddress().getAddress(), ADDRESS_SIZE));
        request.put(Arrays.copyOf(remote.getAddress().getAddress(), ADDRESS_SIZE));
        request.putInt(0).putLong(-1); // any interface and any cookie
        try (Arena arena = Arena.ofConfined();
                Descriptor netlink = new Descriptor(Syscall.SOCKET.require(
                        AF_NETLINK, SOCK_DGRAM | Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK, NETLINK_SOCK_DIAG))) {
            long question = arena.allocateFrom(JAVA_BYTE, request.array()).address();
            MemorySegment reply = arena.allocate(REPLY_SIZE, Long.BYTES);
            Syscall.WRITE.check(netlink.call(Syscall.WRITE, question, REQUEST_SIZE));
            Syscall.RECVFROM.check(netlink.call(Syscall.RECVFROM, reply.address(), REPLY_SIZE));
            return reply.get(JAVA_SHORT, TYPE) == SOCK_DIAG_BY_FAMILY
                            && reply.get(JAVA_BYTE, STATE) != TCP_LISTEN
                            && reply.get(JAVA_INT, INODE) != 0
                    ? Optional.of(new TcpOwner(reply.get(JAVA_INT, USER), reply.get(JAVA_LONG_UNALIGNED, COOKIE)))
                    : Optional.empty();
        }
    }
}
