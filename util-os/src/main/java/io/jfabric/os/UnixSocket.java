package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking Unix socket that keeps message boundaries and can carry a descriptor with each message.
 *
 * <p>A name that starts with {@code @} is in the abstract namespace; any other is a path.
 */
public final class UnixSocket implements AutoCloseable {
    /** The longest name, in bytes of UTF-8. */
    public static final int MAX_NAME = 107;

    private static final int AF_UNIX = 1;
    private static final int SOCK_SEQPACKET = 5;
    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;
    private static final int FLAGS = Descriptor.O_CLOEXEC | Descriptor.O_NONBLOCK;
    private static final int MSG_PEEK = 2;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;

    /** The kernel lowers this to {@code net.core.somaxconn}. */
    private static final int BACKLOG = 65535;

    private static final MemorySegment BLANKS = Arena.global().allocate(Long.BYTES);

    private static final MemorySegment SINK = Arena.global().allocate(1);

    private final Descriptor descriptor;

    private UnixSocket(long number) {
        descriptor = new Descriptor(number);
    }

    /** Who is at the other end. The process id is as seen from here, and 0 if that process cannot be seen. */
    public record Credentials(int pid, int userId) {}

    /**
     * What {@link #receive} found.
     *
     * @param bytes the message, which is empty if the other end has hung up
     * @param file the descriptor that came with it, which the caller must close
     */
    public record Received(ByteBuffer bytes, @Nullable Descriptor file) {
        /** Tells whether the other end has gone, and all of its messages have been read. */
        public boolean isHangUp() {
            return bytes.limit() == 0;
        }
    }

    /** Makes a socket that accepts connections under a name. */
    public static UnixSocket listen(String name) {
        UnixSocket socket = open(Syscall.BIND, name);
        long result = socket.descriptor.call(Syscall.LISTEN, BACKLOG);
        if (result < 0) {
            socket.close();
            throw new OsException("listen", (int) -result);
        }
        return socket;
    }

    /**
     * Connects to a listening socket. The listener need not accept before messages are sent.
     *
     * @throws OsException with {@code EAGAIN} if its backlog is full
     */
    public static UnixSocket connect(String name) {
        return open(Syscall.CONNECT, name);
    }

    private static UnixSocket open(Syscall bindOrConnect, String name) {
        byte[] path = name.getBytes(UTF_8);
        if (path.length > MAX_NAME) {
            throw new OsException(name, OsException.ENAMETOOLONG);
        }
        boolean isAbstract = name.startsWith("@");
        if (isAbstract) {
            path[0] = 0;
        }
        UnixSocket socket = new UnixSocket(Syscall.SOCKET.require(AF_UNIX, SOCK_SEQPACKET | FLAGS, 0));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(Short.BYTES + path.length + (isAbstract ? 0 : 1), Short.BYTES);
            address.set(JAVA_SHORT, 0, (short) AF_UNIX);
            MemorySegment.copy(path, 0, address, JAVA_BYTE, Short.BYTES, path.length);
            bindOrConnect.check(socket.descriptor.call(bindOrConnect, address.address(), address.byteSize()));
            return socket;
        } catch (OsException e) {
            socket.close();
            throw e;
        }
    }

    /** Returns the next connection, or {@code null} if none is waiting. */
    public @Nullable UnixSocket accept() {
        long result = descriptor.call(Syscall.ACCEPT4, 0, 0, FLAGS);
        return result == -OsException.EAGAIN ? null : new UnixSocket(Syscall.ACCEPT4.check(result));
    }

    /** Returns who the other end was when it connected or listened. */
    public Credentials peer() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ucred = arena.allocate(JAVA_INT, 3);
            MemorySegment length = arena.allocateFrom(JAVA_INT, (int) ucred.byteSize());
            Syscall.GETSOCKOPT.check(
                    descriptor.call(Syscall.GETSOCKOPT, SOL_SOCKET, SO_PEERCRED, ucred.address(), length.address()));
            return new Credentials(ucred.getAtIndex(JAVA_INT, 0), ucred.getAtIndex(JAVA_INT, 1));
        }
    }

    /**
     * Sends a message that is not empty, and with it a copy of a descriptor.
     *
     * @return {@code false} if the kernel has no room for it now
     */
    public boolean send(byte[] bytes, @Nullable Descriptor file) {
        try (Arena arena = Arena.ofConfined()) {
            MessageHeader header = new MessageHeader(arena, arena.allocateFrom(JAVA_BYTE, bytes));
            long result = file == null
                    ? send(header)
                    : file.lend(number -> {
                        header.attach(number);
                        return send(header);
                    });
            if (result == -OsException.EAGAIN || result == -OsException.ETOOMANYREFS) {
                return false;
            }
            Syscall.SENDMSG.check(result);
            return true;
        }
    }

    /** Sends up to eight zeros as a message, without allocating, and tells whether there was room and a peer. */
    public boolean sendBlanks(int byteCount) {
        Objects.checkFromIndexSize(0, byteCount, BLANKS.byteSize());
        return descriptor.attempt(Syscall.SENDTO, BLANKS.address(), byteCount, MSG_NOSIGNAL, 0) > 0;
    }

    private long send(MessageHeader header) {
        return descriptor.call(Syscall.SENDMSG, header.address(), MSG_NOSIGNAL);
    }

    /** Returns the next message, cut to {@code maxBytes}, or the hang-up, or {@code null} if there is neither yet. */
    public @Nullable Received receive(int maxBytes) {
        return receive(maxBytes, MSG_CMSG_CLOEXEC);
    }

    /** Does the same, and leaves the message for {@link #skip}. If its file finds no free descriptor, this throws. */
    public @Nullable Received peek(int maxBytes) {
        return receive(maxBytes, MSG_CMSG_CLOEXEC | MSG_PEEK);
    }

    /** Drops the next message, without allocating. */
    public void skip() {
        if (descriptor.attempt(Syscall.RECVFROM, SINK.address(), 1, 0, 0) <= 0) {
            descriptor.attempt(Syscall.RECVFROM, SINK.address(), 1, 0, 0); // a reset comes first, as in receive
        }
    }

    private @Nullable Received receive(int maxBytes, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(maxBytes);
            MessageHeader header = new MessageHeader(arena, buffer);
            header.expectDescriptor();
            long result = descriptor.call(Syscall.RECVMSG, header.address(), flags);
            if (result == -OsException.ECONNRESET) {
                // The peer left with our messages unread. That is reported once, ahead of what it had sent us.
                result = descriptor.call(Syscall.RECVMSG, header.address(), flags);
            }
            if (result == -OsException.EAGAIN) {
                return null;
            }
            byte[] bytes = buffer.asSlice(0, Syscall.RECVMSG.check(result)).toArray(JAVA_BYTE);
            Descriptor file = header.takeDescriptor();
            if (file == null && (flags & MSG_PEEK) != 0 && header.hasLostDescriptor()) {
                throw new OsException("recvmsg", OsException.EMFILE);
            }
            return new Received(ByteBuffer.wrap(bytes), file);
        }
    }

    @Override
    public void close() {
        descriptor.close();
    }

    /** Returns the descriptor, for a {@link Poller}. */
    public Descriptor descriptor() {
        return descriptor;
    }
}
