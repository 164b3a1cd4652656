package io.jfabric.net.socket;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.os.ByteSocket;
import io.jfabric.os.MappedFiles;
import io.jfabric.os.Pieces;
import io.jfabric.os.TcpSocket;
import io.jfabric.os.noise.CipherState;
import io.jfabric.os.noise.Handshake;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * The bytes of a connection, in records that are each one Noise message.
 *
 * <pre>
 * 0 the message's length, big-endian   2 its complement   4 the message
 * </pre>
 *
 * <p>Without the complement, a length that had been raised would leave the reader waiting for bytes that never come.
 */
final class EncryptedWire extends Wire {
    private static final int PREFIX = Integer.BYTES;
    private static final int LONGEST_PLAIN = CipherState.MAX_MESSAGE - CipherState.TAG_BYTES;
    private static final int LONGEST_RECORD = PREFIX + CipherState.MAX_MESSAGE;
    private static final int IN_BYTES = 256 << 10;
    private static final int OUT_BYTES = 132 << 10;
    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

    /** The memory that one of these needs. */
    static final int BUFFER_BYTES = IN_BYTES + OUT_BYTES;

    private final Handshake.Keys keys;
    private final MemorySegment in;
    private final MemorySegment out;

    // The records that have come, and before them what is left of the one that has been opened.
    private long inStart;
    private long inEnd;
    private long plainStart;
    private long plainEnd;

    private long outStart;
    private long outEnd;
    private boolean altered;

    EncryptedWire(ByteSocket socket, Workspace workspace, Handshake.Keys keys, MemorySegment buffer) {
        super(socket, workspace);
        workspace.prepareToEncrypt();
        this.keys = keys;
        in = buffer.asSlice(0, IN_BYTES);
        out = buffer.asSlice(IN_BYTES, OUT_BYTES);
    }

    @Override
    long receive(MemorySegment target, long offset, long count) {
        while (!hasInput()) {
            long got = fill();
            if (got <= 0) {
                prepare();
                return got;
            }
        }
        if (plainStart < plainEnd) {
            long length = Math.min(count, plainEnd - plainStart);
            MemorySegment.copy(in, plainStart, target, offset, length);
            MappedFiles.check(target);
            plainStart += length;
            return length;
        }
        int length = altered ? 0 : open();
        return length > 0 ? handOver(length, target, offset, (int) Math.min(count, length)) : 0;
    }

    /** Readies the ciphers while there is nothing to read, which takes that work out of a round trip. */
    private void prepare() {
        keys.sending().prepareToSeal();
        keys.receiving().prepareToOpen();
    }

    private long fill() {
        if (inStart == inEnd || inStart + LONGEST_RECORD > IN_BYTES) {
            MemorySegment.copy(in, inStart, in, 0, inEnd - inStart);
            inEnd -= inStart;
            inStart = 0;
        }
        long got = super.receive(in, inEnd, IN_BYTES - inEnd);
        inEnd += Math.max(got, 0);
        return got;
    }

    @Override
    boolean hasInput() {
        return plainStart < plainEnd
                || altered
                || (inEnd - inStart >= PREFIX && nextLength() <= inEnd - inStart - PREFIX);
    }

    /** Returns the length of the next message, or 0 if its prefix is wrong. */
    private int nextLength() {
        int word = in.get(WORD, inStart);
        return word == prefix(word >>> Character.SIZE) ? word >>> Character.SIZE : 0;
    }

    private static int prefix(int length) {
        return length << Character.SIZE | (char) ~length;
    }

    /** Decrypts the next record to the workspace, and returns its length. That is not positive if the input is over. */
    private int open() {
        int length = nextLength();
        MemorySegment.copy(in, JAVA_BYTE, inStart + PREFIX, workspace.sealed, 0, length);
        int plain = keys.receiving().open(workspace.sealed, length, workspace.plain);
        inStart += PREFIX + length;
        altered = plain <= 0;
        return plain;
    }

    /** Copies the start of the opened record to a target. The rest waits in the place where the record was. */
    private int handOver(int length, MemorySegment target, long offset, int count) {
        int taken = 0;
        try {
            MemorySegment.copy(workspace.plain, 0, target, JAVA_BYTE, offset, count);
            MappedFiles.check(target);
            taken = count;
            return count;
        } finally {
            plainEnd = inStart;
            plainStart = plainEnd - (length - taken);
            MemorySegment.copy(workspace.plain, taken, in, JAVA_BYTE, plainStart, length - taken);
        }
    }

    @Override
    long send(MemorySegment source, long offset, long count) {
        workspace.pieces.clear();
        workspace.pieces.add(source, offset, count);
        return send(workspace.pieces);
    }

    @Override
    long send(Pieces pieces) {
        long done = 0;
        while (done < pieces.byteCount() && (outEnd + LONGEST_RECORD <= OUT_BYTES || flush())) {
            int length = (int) Math.min(pieces.byteCount() - done, LONGEST_PLAIN);
            try {
                gather(pieces, done, length);
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                if (done == 0) {
                    throw e;
                }
                break; // the next call meets it again
            }
            if (!trySeal(length)) {
                break;
            }
            done += length;
        }
        boolean _ = flush();
        return done > 0 ? done : TcpSocket.NOT_NOW;
    }

    /** Copies some of the pieces' bytes to the workspace. */
    private void gather(Pieces pieces, long position, int length) {
        long skip = position;
        for (int i = 0, filled = 0; filled < length; skip = Math.max(0, skip - pieces.count(i++))) {
            int run = Math.clamp(pieces.count(i) - skip, 0, length - filled);
            if (run > 0) {
                MemorySegment.copy(pieces.segment(i), JAVA_BYTE, pieces.offset(i) + skip, workspace.plain, filled, run);
                MappedFiles.check(pieces.segment(i));
                filled += run;
            }
        }
    }

    private boolean trySeal(int length) {
        try {
            int sealed = keys.sending().seal(workspace.plain, length, workspace.sealed);
            out.set(WORD, outEnd, prefix(sealed));
            MemorySegment.copy(workspace.sealed, 0, out, JAVA_BYTE, outEnd + PREFIX, sealed);
            outEnd += PREFIX + sealed;
            return true;
        } catch (OutOfMemoryError e) {
            return false; // the post has been accepted, so its bytes wait as they do for a full socket
        }
    }

    @Override
    boolean flush() {
        if (outStart < outEnd) {
            outStart += Math.max(0, counted(socket.send(out, outStart, outEnd - outStart)));
        }
        if (outStart == outEnd) {
            outStart = 0;
            outEnd = 0;
        }
        return isFlushed();
    }

    @Override
    boolean isFlushed() {
        return outEnd == 0;
    }

    @Override
    boolean wasAltered() {
        return altered;
    }

    @Override
    long position() {
        return super.position() + outEnd - outStart;
    }
}
