package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;

/**
 * The system calls that jfabric makes, with their numbers on x86-64 and on aarch64.
 *
 * <p>All go through one handle for libc's {@code syscall}, since linking a handle costs milliseconds of start-up for
 * each distinct signature.
 */
enum Syscall {
    ACCEPT4(288, 242),
    BIND(49, 200),
    CLOSE(3, 57),
    CONNECT(42, 203),
    DUP3(292, 24),
    EPOLL_CREATE1(291, 20),
    EPOLL_CTL(233, 21),
    EPOLL_PWAIT(281, 22),
    EVENTFD2(290, 19),
    FCHMOD(91, 52),
    FCNTL(72, 25),
    FLOCK(73, 32),
    FTRUNCATE(77, 46),
    GETEUID(107, 175),
    GETPEERNAME(52, 205),
    GETRANDOM(318, 278),
    GETSOCKNAME(51, 204),
    GETSOCKOPT(55, 209),
    IOCTL(16, 29),
    LISTEN(50, 201),
    LSEEK(8, 62),
    MADVISE(28, 233),
    MEMBARRIER(324, 283),
    MEMFD_CREATE(319, 279),
    MMAP(9, 222),
    MUNMAP(11, 215),
    OPENAT(257, 56),
    PIDFD_GETFD(438, 438),
    PIDFD_OPEN(434, 434),
    PPOLL(271, 73),
    PROCESS_VM_READV(310, 270),
    RECVFROM(45, 207),
    RECVMSG(47, 212),
    SCHED_GETAFFINITY(204, 123),
    SCHED_SETAFFINITY(203, 122),
    SENDMSG(46, 211),
    SENDTO(44, 206),
    SETSOCKOPT(54, 208),
    SHUTDOWN(48, 210),
    SOCKET(41, 198),
    WRITE(1, 64);

    final int onX86;
    final int onArm;

    Syscall(int onX86, int onArm) {
        this.onX86 = onX86;
        this.onArm = onArm;
    }

    /** Makes the call, again if a signal interrupts it, and returns its result or the negated error number. */
    long call(long... arguments) {
        long[] a = Arrays.copyOf(arguments, 6);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Libc.CALL_STATE);
            long result;
            do {
                result = callHolding(state, MemorySegment.NULL, a[0], a[1], a[2], a[3], a[4], a[5]);
            } while (result == -OsException.EINTR && this != CLOSE);
            return result;
        }
    }

    /** Makes the call and returns its result, or throws. */
    long require(long... arguments) {
        return check(call(arguments));
    }

    /** Returns a result of this call, or throws if it is an error. */
    long check(long result) {
        if (result < 0) {
            throw new OsException(name().toLowerCase(Locale.ROOT), (int) -result);
        }
        return result;
    }

    /**
     * Makes the call once. The kernel never sees {@code held}: as an argument, it cannot be freed while
     * the kernel writes to it through an address.
     */
    long callHolding(MemorySegment state, MemorySegment held, long a, long b, long c, long d, long e, long f) {
        long number = Linux.IS_X86 ? onX86 : onArm;
        long result;
        try {
            result = (long) Libc.SYSCALL.invokeExact(state, number, a, b, c, d, e, f, held);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
        return result == -1 ? -state.get(JAVA_INT, Libc.ERRNO_OFFSET) : result;
    }

    /** Makes the call without allocating, and returns -1 for any error. */
    long attempt(MemorySegment held, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) Libc.Plain.SYSCALL.invokeExact((long) (Linux.IS_X86 ? onX86 : onArm), a, b, c, d, e, f, held);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
