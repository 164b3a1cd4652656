package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking TCP socket. Sending and receiving allocate nothing and take no lock, so the thread that does either
 * must be the one that closes. They do not tell errors apart: a connection that has failed ends as a closed one does.
 * A mapped file that has shrunk throws {@link IllegalStateException}, as a segment that is closed does.
 */
public final class TcpSocket implements ByteSocket.Inet {
    /** What a send or a receive returns when it can do nothing now. */
    public static final long NOT_NOW = -1;

    private static final short AF_INET = 2;
    private static final short AF_INET6 = 10;
    private static final int SOCK_STREAM = 1;
    private static final int SOL_SOCKET = 1;
    private static final int SO_REUSEADDR = 2;
    private static final int SO_KEEPALIVE = 9;
    private static final int SO_RCVLOWAT = 18;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_KEEPIDLE = 4;
    private static final int TCP_KEEPINTVL = 5;
    private static final int TCP_INFO = 11;
    private static final int TCP_QUICKACK = 12;
    private static final int TCP_RTO_MAX_MS = 44;
    private static final int LONGEST_RTO_MILLIS = 120_000;
    private static final int SIOCOUTQ = 0x5411;
    private static final MemorySegment ON = Arena.global().allocateFrom(JAVA_INT, 1);
    private static final int SHUT_RDWR = 2;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_MORE = 0x8000;
    private static final int POLLRDHUP = 0x2000;
    private static final int FLAGS = Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK;
    private static final int BACKLOG = 65535;
    private static final int SOCKADDR_IN6_SIZE = 28;

    // In struct tcp_info.
    private static final int RETRANSMITS = 2;
    private static final int PROBES = 3;
    private static final int LAST_ACK_MILLIS = 56;

    private final Descriptor descriptor;
    private int number;
    private int sendFlags = MSG_NOSIGNAL;

    private TcpSocket(long number) {
        descriptor = new Descriptor(number);
        this.number = (int) number;
    }

    /** Makes a socket that can connect to or listen on an address of some family. */
    public static TcpSocket open(InetAddress family) {
        return new TcpSocket(
                Syscall.SOCKET.require(family instanceof Inet4Address ? AF_INET : AF_INET6, SOCK_STREAM | FLAGS, 0));
    }

    /** Starts to listen, and returns the port, which the kernel chooses for 0. */
    @Override
    public int listen(InetSocketAddress local) {
        setOption(SOL_SOCKET, SO_REUSEADDR, 1);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = encode(arena, local);
            Syscall.BIND.check(descriptor.call(Syscall.BIND, address.address(), address.byteSize()));
            Syscall.LISTEN.check(descriptor.call(Syscall.LISTEN, BACKLOG));
        }
        return localAddress().getPort();
    }

    /** Returns the address of this end. */
    @Override
    public InetSocketAddress localAddress() {
        return address(Syscall.GETSOCKNAME);
    }

    /** Returns the address of the other end. */
    @Override
    public InetSocketAddress remoteAddress() {
        return address(Syscall.GETPEERNAME);
    }

    private InetSocketAddress address(Syscall call) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(SOCKADDR_IN6_SIZE, Integer.BYTES);
            call.check(descriptor.call(
                    call,
                    address.address(),
                    arena.allocateFrom(JAVA_INT, SOCKADDR_IN6_SIZE).address()));
            MemorySegment host = address.get(JAVA_SHORT, 0) == AF_INET
                    ? address.asSlice(Integer.BYTES, Integer.BYTES)
                    : address.asSlice(Long.BYTES, 2 * Long.BYTES);
            return new InetSocketAddress(
                    InetAddress.getByAddress(host.toArray(JAVA_BYTE)),
                    address.asByteBuffer().getChar(Short.BYTES));
        } catch (UnknownHostException bothLengthsAreRight) {
            throw new AssertionError(bothLengthsAreRight);
        }
    }

    private static MemorySegment encode(Arena arena, InetSocketAddress target) {
        byte[] host = target.getAddress().getAddress();
        boolean four = host.length == Integer.BYTES;
        MemorySegment address = arena.allocate(SOCKADDR_IN6_SIZE, Integer.BYTES);
        address.set(JAVA_SHORT, 0, four ? AF_INET : AF_INET6);
        address.asByteBuffer()
                .putChar(Short.BYTES, (char) target.getPort())
                .put(four ? Integer.BYTES : Long.BYTES, host);
        return address;
    }

    /** Returns a connection that waits, or {@code null}. */
    @Override
    public @Nullable TcpSocket accept() {
        long result = descriptor.call(Syscall.ACCEPT4, 0, 0, FLAGS);
        return result == -OsException.EAGAIN ? null : new TcpSocket(Syscall.ACCEPT4.check(result));
    }

    /** Starts or goes on to connect, and tells whether the connection has been made. */
    @Override
    public boolean connect(InetSocketAddress remote) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = encode(arena, remote);
            long result = descriptor.call(Syscall.CONNECT, address.address(), address.byteSize());
            if (result == -OsException.EINPROGRESS) { // within one host, it is already over
                result = descriptor.call(Syscall.CONNECT, address.address(), address.byteSize());
            }
            return result != -OsException.EALREADY
                    && (result == -OsException.EISCONN || Syscall.CONNECT.check(result) == 0);
        }
    }

    /** Sends without delay from now on, and has the kernel probe the other host after some seconds of silence. */
    @Override
    public void tune(int probeSeconds) {
        setOption(IPPROTO_TCP, TCP_NODELAY, 1);
        setOption(IPPROTO_TCP, TCP_KEEPIDLE, probeSeconds);
        setOption(IPPROTO_TCP, TCP_KEEPINTVL, probeSeconds);
        setOption(SOL_SOCKET, SO_KEEPALIVE, 1);
        // The probes of a full window otherwise come up to two minutes apart. Linux before 6.15 lacks the option.
        long _ = trySetOption(IPPROTO_TCP, TCP_RTO_MAX_MS, (int) Math.min(probeSeconds * 1000L, LONGEST_RTO_MILLIS));
    }

    /**
     * Lets a connected socket take about so many bytes while nobody reads, up to half of {@code tcp_rmem}'s maximum. The
     * kernel grows the buffer to fit a low-water mark, and leaves it so. {@code SO_RCVBUF} has a far lower cap.
     */
    @Override
    public void growReceiveBuffer(int byteCount) {
        setOption(SOL_SOCKET, SO_RCVLOWAT, byteCount);
        setOption(SOL_SOCKET, SO_RCVLOWAT, 1);
    }

    /** Makes the kernel forget that this side has been answering, for which it holds acknowledgements back by 40 ms. */
    @Override
    public void acknowledgeAtOnce() {
        descriptor.attempt(Syscall.SETSOCKOPT, IPPROTO_TCP, TCP_QUICKACK, ON.address(), Integer.BYTES);
    }

    private void setOption(int level, int option, int value) {
        Syscall.SETSOCKOPT.check(trySetOption(level, option, value));
    }

    private long trySetOption(int level, int option, int value) {
        try (Arena arena = Arena.ofConfined()) {
            return descriptor.call(
                    Syscall.SETSOCKOPT,
                    level,
                    option,
                    arena.allocateFrom(JAVA_INT, value).address(),
                    Integer.BYTES);
        }
    }

    /** Fills part of a native segment, and returns the count, {@link #NOT_NOW}, or 0 at the end. */
    @Override
    public long receive(CallScratch scratch, MemorySegment target, long offset, long count) {
        Objects.checkFromIndexSize(offset, count, target.byteSize());
        if (!target.isNative() || target.isReadOnly()) {
            throw new IllegalArgumentException("the target must be native and writable");
        }
        return move(Syscall.RECVFROM, scratch, target, target.address() + offset, count);
    }

    /** Only for a mapped file is the cause of an error worth the garbage that finding it out may make. */
    private long move(Syscall call, CallScratch scratch, MemorySegment bytes, long second, long third) {
        if (!bytes.isMapped()) {
            return call.attempt(bytes, number, second, third, 0, 0, 0);
        }
        long result = call.callHolding(scratch.state, bytes, number, second, third, 0, 0, 0);
        if (result == -OsException.EFAULT) {
            throw new IllegalStateException("its mapped file has shrunk, or cannot be accessed");
        }
        return Math.max(result, NOT_NOW);
    }

    /** Says whether another send follows each of the next at once. Their last bytes then wait for it, and take no segment of their own. */
    @Override
    public void expectMore(boolean more) {
        sendFlags = more ? MSG_NOSIGNAL | MSG_MORE : MSG_NOSIGNAL;
    }

    /** Sends part of a native segment that is no mapped file. */
    @Override
    public long send(MemorySegment source, long offset, long count) {
        Objects.checkFromIndexSize(offset, count, source.byteSize());
        return Syscall.SENDTO.attempt(source, number, source.address() + offset, count, sendFlags, 0, 0);
    }

    /** Sends one or more pieces. */
    @Override
    public long send(CallScratch scratch, Pieces pieces) {
        for (int i = 0; i < pieces.size(); i++) {
            scratch.iovecs.setAtIndex(JAVA_LONG, 2L * i, pieces.segment(i).address() + pieces.offset(i));
            scratch.iovecs.setAtIndex(JAVA_LONG, 2L * i + 1, pieces.count(i));
        }
        MemorySegment words = scratch.arguments; // a struct msghdr
        words.fill((byte) 0);
        words.setAtIndex(JAVA_LONG, 2, scratch.iovecs.address());
        words.setAtIndex(JAVA_LONG, 3, pieces.size());
        return move(Syscall.SENDMSG, scratch, pieces.segment(pieces.size() - 1), words.address(), sendFlags);
    }

    /** Tells whether the other end has closed or the connection has failed, even if bytes are left to read. */
    @Override
    public boolean hasHungUp(CallScratch scratch) {
        MemorySegment words = scratch.arguments; // a struct pollfd, and a struct timespec of zero
        words.fill((byte) 0);
        words.setAtIndex(JAVA_LONG, 0, Integer.toUnsignedLong(number) | (long) POLLRDHUP << Integer.SIZE);
        return Syscall.PPOLL.attempt(words, words.address(), 1, words.address() + Long.BYTES, 0, 0, 0) > 0;
    }

    /** Returns the number of bytes that the other host has yet to acknowledge. Any thread may ask. */
    @Override
    public int unacknowledged() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            return descriptor.call(Syscall.IOCTL, SIOCOUTQ, count.address()) == 0 ? count.get(JAVA_INT, 0) : 0;
        }
    }

    /** Tells whether the other host has answered neither data nor probes for some time. Any thread may ask. */
    @Override
    public boolean isSilentFor(Duration time) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment info = arena.allocate(LAST_ACK_MILLIS + Integer.BYTES, Integer.BYTES);
            descriptor.call(
                    Syscall.GETSOCKOPT,
                    IPPROTO_TCP,
                    TCP_INFO,
                    info.address(),
                    arena.allocateFrom(JAVA_INT, (int) info.byteSize()).address());
            boolean asked = Byte.toUnsignedInt(info.get(JAVA_BYTE, RETRANSMITS)) > 1
                    || Byte.toUnsignedInt(info.get(JAVA_BYTE, PROBES)) > 1;
            return asked && Integer.toUnsignedLong(info.get(JAVA_INT, LAST_ACK_MILLIS)) >= time.toMillis();
        }
    }

    /** Ends both directions, so that a receive finds the end. Any thread may call this. */
    @Override
    public void shutDown() {
        descriptor.call(Syscall.SHUTDOWN, SHUT_RDWR);
    }

    /** Returns the descriptor, for a {@link Poller}. */
    public Descriptor descriptor() {
        return descriptor;
    }

    @Override
    public void close() {
        number = -1;
        descriptor.close();
    }
}
