package io.jfabric.net.socket;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.RemoteAccess;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.os.MappedFiles;
import io.jfabric.os.TcpSocket;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Takes frames apart. The bytes of reads and writes go straight from the socket to their memory. */
final class FrameReader {
    /** What is read beyond the frame at hand: enough for many small ones or a whole inject, and little to copy if it is a body. */
    private static final int READ_AHEAD = 17 << 10;

    /** A correct peer has far fewer requests under way. */
    private static final int MAX_ANSWERS = 4096;

    private static final int ROUNDS = 16;

    private final SocketConnection connection;
    private final MemorySegment buffer;
    private long start;
    private long end;

    /** The bytes that the frame at hand still lacks, if it is a packet. */
    private long missing;

    // The body at hand. Without a sink, it is dropped.
    private @Nullable Registration sink;
    private long sinkOffset;
    private long bodyLeft;

    /** How the read or write at hand has gone. */
    private int status;

    /** Whether the oldest awaited request has had its bytes. */
    private boolean hadData;

    /** The length of the write at hand, or -1. */
    private int writeLength = -1;

    private long packetCount;

    FrameReader(SocketConnection connection, MemorySegment buffer) {
        this.connection = connection;
        this.buffer = buffer;
    }

    /** Returns the number of packets that the listener has taken. */
    long packetCount() {
        return packetCount;
    }

    /** Reads a bounded amount, and returns a count of it. If the listener throws, the next call gives it that packet again. */
    int read(Wire wire, Device.Listener listener) {
        int work = 0;
        while (start < end && !connection.hasEnded() && parse(listener)) {}
        for (boolean more = true; more && work < ROUNDS && !connection.hasEnded(); work++) {
            boolean direct = bodyLeft > 0 && sink() != null;
            long wanted = direct ? bodyLeft : makeRoom();
            long count = direct ? receiveBody(wire) : wire.receive(buffer, end, wanted);
            if (count == TcpSocket.NOT_NOW) {
                break;
            }
            if (count == 0) {
                connection.end(null);
            } else if (!direct) {
                end += count;
                while (!connection.hasEnded() && parse(listener)) {}
            }
            more = count == wanted || wire.hasInput();
        }
        return work;
    }

    /** Returns where the body at hand goes. That of a read may move until its bytes have come. */
    private @Nullable Registration sink() {
        if (hadData && status == Frames.DONE) {
            WorkRequest read = connection.awaited.element();
            sink = read.local;
            sinkOffset = read.offset + read.length - bodyLeft;
        }
        return sink;
    }

    private long makeRoom() {
        if (start == end || end + missing + READ_AHEAD > buffer.byteSize()) {
            MemorySegment.copy(buffer, start, buffer, 0, end - start);
            end -= start;
            start = 0;
        }
        return Math.min(buffer.byteSize() - end, missing + READ_AHEAD);
    }

    private long receiveBody(Wire wire) {
        try {
            long count = wire.receive(requireNonNull(sink).segment(), sinkOffset, bodyLeft);
            sinkOffset += Math.max(count, 0);
            bodyLeft -= Math.max(count, 0);
            return count;
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            dropBody(Frames.FAULT);
            return TcpSocket.NOT_NOW;
        }
    }

    private void dropBody(int why) {
        sink = null;
        status = why;
    }

    /** Takes the next piece out of the buffer, and tells whether there was one. */
    private boolean parse(Device.Listener listener) {
        long available = end - start;
        if (bodyLeft > 0) {
            copyBody(Math.min(available, bodyLeft));
            return bodyLeft == 0;
        }
        long header = available < Frames.HEADER ? 0 : buffer.get(JAVA_LONG_UNALIGNED, start);
        int kind = Frames.kind(header);
        int length = Frames.length(header);
        if (available >= Frames.HEADER
                && !(isValid(kind, Frames.flags(header), length) && connection.writer.promises.taken(header))) {
            connection.end(new Failure(
                    Errno.EPROTO,
                    connection.path.address() + " has sent a frame of kind " + kind + " and length " + length
                            + " out of turn"));
            return false;
        }
        long size = kind == Frames.PACKET
                ? Frames.HEADER + length
                : kind == Frames.WRITE || kind == Frames.READ ? Frames.LONG_HEADER : Frames.HEADER;
        missing = Math.max(0, size - available);
        if (missing > 0) {
            return false;
        }
        take(listener, kind, Frames.flags(header), length, start + Frames.HEADER);
        start += size;
        return true;
    }

    private boolean isValid(int kind, int flags, int length) {
        WorkRequest oldest = connection.awaited.peek();
        return connection.writer.queued() < MAX_ANSWERS
                && (writeLength >= 0) == (kind == Frames.END)
                && (!hadData || kind == Frames.ACK)
                && connection.admitted == (kind != Frames.WELCOME)
                && switch (kind) {
                    case Frames.PACKET -> length >= 0 && length <= SocketDevice.MAX_PACKET;
                    case Frames.WRITE, Frames.READ -> length >= 0 && length <= SocketDevice.MAX_RDMA;
                    case Frames.DATA -> oldest != null && oldest.kind == Request.Kind.READ && oldest.length == length;
                    case Frames.ACK ->
                        oldest != null
                                && (oldest.kind != Request.Kind.READ || hadData || Frames.failureOf(flags) != null);
                    case Frames.WELCOME -> length != 0;
                    case Frames.END, Frames.TAKEN -> true;
                    default -> false;
                };
    }

    private void take(Device.Listener listener, int kind, int flags, int length, long at) {
        switch (kind) {
            case Frames.PACKET -> {
                connection.carriesPackets();
                if (flags == Frames.CONFIRM && !connection.writer.reserve()) {
                    throw new OutOfMemoryError("no room for an ACK");
                }
                listener.received(connection.path, buffer, at, length);
                packetCount++;
                if (flags == Frames.CONFIRM) {
                    connection.answer(Frames.DONE);
                }
            }
            case Frames.WELCOME -> connection.takeWelcome(length);

            case Frames.TAKEN -> requireNonNull(connection.wire).socket.acknowledgeAtOnce(); // a close waits for that
            case Frames.WRITE -> {
                writeLength = length;
                bodyLeft = length;
                sink = judge(at, length, RemoteAccess.WRITE);
            }
            case Frames.END -> endWrite(listener, flags, length);
            case Frames.READ -> {
                Registration source = judge(at, length, RemoteAccess.READ);
                if (source == null) {
                    connection.answer(status);
                } else {
                    connection.answer(source, sinkOffset, length);
                }
                status = Frames.DONE;
            }
            case Frames.DATA -> {
                hadData = true;
                bodyLeft = length;
            }
            default -> {
                Failure failure = status == Frames.DONE ? Frames.failureOf(flags) : Frames.LOCAL_FAULT;

                hadData = false;
                dropBody(Frames.DONE);
                listener.finished(connection.awaited.remove(), failure);
            }
        }
    }

    /** Returns the memory that a request names and sets {@link #sinkOffset}, or else sets {@link #status}. */
    private @Nullable Registration judge(long at, int length, RemoteAccess wanted) {
        KeyTable.Grant grant = connection.device.keys.find(buffer.get(JAVA_LONG_UNALIGNED, at + Long.BYTES));
        if (grant == null) {
            status = Frames.NO_KEY;
            return null;
        }
        Registration memory = grant.registration();
        sinkOffset = buffer.get(JAVA_LONG_UNALIGNED, at) - memory.address();
        boolean allowed = grant.access().contains(wanted)
                && sinkOffset >= 0
                && sinkOffset <= memory.segment().byteSize() - length;
        status = allowed ? Frames.DONE : Frames.DENIED;
        return allowed ? memory : null;
    }

    private void copyBody(long count) {
        try {
            Registration target = sink();
            if (target != null) {
                MemorySegment.copy(buffer, start, target.segment(), sinkOffset, count);
                MappedFiles.check(target.segment());
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            dropBody(Frames.FAULT);
        }
        start += count;
        sinkOffset += count;
        bodyLeft -= count;
    }

    private void endWrite(Device.Listener listener, int flags, int data) {
        int outcome = flags == Frames.ABORTED ? Frames.ABORTED : status;
        connection.answer(outcome);
        if (outcome == Frames.DONE && flags == Frames.HAS_DATA) {
            listener.written(connection.path, writeLength, Integer.toUnsignedLong(data));
        }
        writeLength = -1;
        dropBody(Frames.DONE);
    }
}
