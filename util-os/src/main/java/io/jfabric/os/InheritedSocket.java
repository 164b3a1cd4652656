package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A stream socket that the parent process has left open for this one, and named by its number. */
public final class InheritedSocket implements AutoCloseable {
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;
    private static final int MSG_DONTWAIT = 0x40;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int SIOCOUTQ = 0x5411;
    private static final int MAX_READ = 4096;

    private final Descriptor descriptor;
    private final Poller poller;

    /** Takes the descriptor over; or throws, and leaves it alone, if it is not a socket. */
    public InheritedSocket(int number) {
        try (Arena arena = Arena.ofConfined()) {
            Syscall.GETSOCKNAME.require(
                    number,
                    arena.allocate(1).address(),
                    arena.allocate(JAVA_INT).address());
        }
        Syscall.FCNTL.require(number, F_SETFD, FD_CLOEXEC);
        descriptor = new Descriptor(number);
        poller = new Poller();
        poller.add(descriptor, 0);
    }

    /** Sends all of some bytes. */
    public void send(byte[] bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, bytes).address();
            for (long sent = 0; sent < bytes.length; ) {
                sent += Syscall.SENDTO.check(
                        descriptor.call(Syscall.SENDTO, address + sent, bytes.length - sent, MSG_NOSIGNAL));
            }
        }
    }

    /** Tells whether the other end of a Unix socket has yet to read something. A system that cannot tell says no. */
    public boolean hasUnreadOutput() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            return descriptor.call(Syscall.IOCTL, SIOCOUTQ, count.address()) == 0 && count.get(JAVA_INT, 0) > 0;
        }
    }

    /** Returns the bytes that come within a time, which may be none; or {@code null} after a hang-up. */
    public byte @Nullable [] receive(int timeoutMillis) {
        poller.await(timeoutMillis, _ -> {});
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(MAX_READ);
            long count = descriptor.call(Syscall.RECVFROM, buffer.address(), MAX_READ, MSG_DONTWAIT);
            return count == 0
                    ? null
                    : buffer.asSlice(0, count == -OsException.EAGAIN ? 0 : Syscall.RECVFROM.check(count))
                            .toArray(JAVA_BYTE);
        }
    }

    @Override
    public void close() {
        poller.close();
        descriptor.close();
    }
}
