package io.jfabric.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;

/**
 * An open file descriptor. Each use holds this object's monitor, so that a number which has been closed, and perhaps
 * given to another file, is never passed to the kernel.
 */
public final class Descriptor implements AutoCloseable {
    static final int O_CLOEXEC = 0x80000;
    static final int O_NONBLOCK = 0x800;

    private static final int AT_FDCWD = -100;
    private static final int F_SETFL = 4;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int LOCK_EX = 2;
    private static final int LOCK_UN = 8;

    private int number;

    Descriptor(long number) {
        this.number = (int) number;
    }

    /** Runs an action under an exclusive lock on a directory, which the kernel drops if this process dies. */
    public static <T> T whileLocking(Path directory, Supplier<T> action) {
        try (Arena arena = Arena.ofConfined()) {
            long path = arena.allocateFrom(directory.toString()).address();
            try (Descriptor opened = new Descriptor(Syscall.OPENAT.require(AT_FDCWD, path, O_CLOEXEC))) {
                Syscall.FLOCK.check(opened.call(Syscall.FLOCK, LOCK_EX));
                try {
                    return action.get();
                } finally {
                    opened.call(Syscall.FLOCK, LOCK_UN); // a child forked just now would keep it past the close
                }
            }
        }
    }

    /** Copies a descriptor of another process, which needs the right to trace that process. */
    public static Descriptor copyFrom(int pid, int number) {
        try (Descriptor process = new Descriptor(Syscall.PIDFD_OPEN.require(pid, 0))) {
            return new Descriptor(Syscall.PIDFD_GETFD.check(process.call(Syscall.PIDFD_GETFD, number, 0)));
        }
    }

    /** Takes over a descriptor that a library has opened for its caller. */
    public static Descriptor adopt(int number) {
        return new Descriptor(number);
    }

    /** Copies a descriptor that a library owns, and makes both non-blocking. */
    public static Descriptor nonBlockingCopyOf(int number) {
        Syscall.FCNTL.require(number, F_SETFL, O_NONBLOCK);
        return new Descriptor(Syscall.FCNTL.require(number, F_DUPFD_CLOEXEC, 0));
    }

    /** Returns the number, for a library that needs it. The caller must keep this open for as long as that does. */
    public synchronized int number() {
        return number;
    }

    /** Makes a call whose first argument is this descriptor. Once it is closed, the call fails with {@code EBADF}. */
    synchronized long call(Syscall syscall, long... rest) {
        long[] arguments = new long[1 + rest.length];
        arguments[0] = number;
        System.arraycopy(rest, 0, arguments, 1, rest.length);
        return syscall.call(arguments);
    }

    /** Runs a call that needs this descriptor's number somewhere else than first. */
    synchronized long lend(IntToLongFunction call) {
        return call.applyAsLong(number);
    }

    @Override
    public synchronized void close() {
        if (number >= 0) {
            Syscall.CLOSE.call(number);
            number = -1;
        }
    }

    /** Makes such a call without allocating, and returns -1 for any error. */
    synchronized long attempt(Syscall syscall, long second, long third, long fourth, long fifth) {
        return syscall.attempt(MemorySegment.NULL, number, second, third, fourth, fifth, 0);
    }
}
