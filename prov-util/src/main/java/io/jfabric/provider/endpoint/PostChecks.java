package io.jfabric.provider.endpoint;

import io.jfabric.Capability;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.provider.operation.Flags;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Refuses the mistakes of a caller, before anything is posted. */
final class PostChecks {
    private final long injectSize;
    private final long messageSize;
    private final long iovCount;
    private final long dataSize;
    private final boolean directedReceives;
    private final boolean deviceMemory;

    /** The {@link Flags} of which the endpoint has the capability; none once it is closed. */
    private long allowed;

    private boolean closed;

    PostChecks(Info info) {
        injectSize = info.limit(Limit.INJECT_SIZE);
        messageSize = info.limit(Limit.MESSAGE_SIZE);
        iovCount = info.limit(Limit.IOV_COUNT);
        dataSize = info.limit(Limit.DATA_SIZE);
        directedReceives = info.has(Capability.DIRECTED_RECV);
        deviceMemory = info.has(Capability.HMEM);
        allowed = Flags.INJECT
                | (info.has(Capability.MSG) ? Flags.MESSAGE : 0)
                | (info.has(Capability.TAGGED) ? Flags.TAGGED : 0)
                | (info.has(Capability.SEND) ? Flags.SEND : 0)
                | (info.has(Capability.RECV) ? Flags.RECEIVE : 0);
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        allowed = 0;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the endpoint is closed");
        }
    }

    void checkSend(long flags, Memory memory, long byteOffset, long byteCount) {
        checkAllowed(flags);
        checkRange(memory, byteOffset, byteCount);
        checkSize(flags, byteCount);
    }

    void checkSend(long flags, Transfer transfer) {
        checkAllowed(flags);
        checkBufferCount(transfer);
        for (int i = 0; i < transfer.bufferCount(); i++) {
            checkUsable(transfer.memory(i));
        }
        checkSize(flags, transfer.byteCount());
        if (transfer.hasData() && dataSize < Long.BYTES && transfer.data() >>> (Byte.SIZE * dataSize) != 0) {
            throw new IllegalArgumentException("the remote completion data is wider than " + dataSize + " bytes");
        }
    }

    void checkReceive(long flags, @Nullable Peer peer, Memory memory, long byteOffset, long byteCount) {
        checkAllowed(flags);
        checkDirection(peer);
        checkRange(memory, byteOffset, byteCount);
        checkWritable(memory);
    }

    void checkReceive(long flags, Transfer transfer) {
        checkAllowed(flags);
        checkDirection(transfer.peer());
        checkBufferCount(transfer);
        for (int i = 0; i < transfer.bufferCount(); i++) {
            checkUsable(transfer.memory(i));
            checkWritable(transfer.memory(i));
        }
    }

    private void checkAllowed(long flags) {
        if ((flags & ~allowed) != 0) {
            throw notAllowed(flags & ~allowed);
        }
    }

    private IllegalStateException notAllowed(long missing) {
        checkOpen();
        if ((missing & (Flags.MESSAGE | Flags.TAGGED)) != 0) {
            return lacks((missing & Flags.MESSAGE) != 0 ? Capability.MSG : Capability.TAGGED);
        }
        return lacks((missing & Flags.SEND) != 0 ? Capability.SEND : Capability.RECV);
    }

    private static IllegalStateException lacks(Capability capability) {
        return new IllegalStateException("the endpoint lacks " + capability + "; ask for it in the hints");
    }

    private void checkDirection(@Nullable Peer peer) {
        if (peer != null && !directedReceives) {
            throw lacks(Capability.DIRECTED_RECV);
        }
    }

    private void checkSize(long flags, long byteCount) {
        if (byteCount > ((flags & Flags.INJECT) != 0 ? injectSize : messageSize)) {
            throw tooLong(flags, byteCount);
        }
    }

    private IllegalArgumentException tooLong(long flags, long byteCount) {
        return new IllegalArgumentException(
                (flags & Flags.INJECT) != 0
                        ? "cannot inject " + byteCount + " bytes: the limit is " + injectSize + "; use a send"
                        : "cannot send " + byteCount + " bytes: the limit is " + messageSize);
    }

    private void checkBufferCount(Transfer transfer) {
        if (transfer.bufferCount() > iovCount) {
            throw new IllegalArgumentException(
                    "the transfer has " + transfer.bufferCount() + " buffers: the limit is " + iovCount);
        }
    }

    private void checkRange(Memory memory, long byteOffset, long byteCount) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        checkUsable(memory);
    }

    private void checkUsable(Memory memory) {
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        if (memory.isDevice() && !deviceMemory) {
            throw lacks(Capability.HMEM);
        }
    }

    private static void checkWritable(Memory memory) {
        if (memory.isReadOnly()) {
            throw new IllegalArgumentException("cannot receive into read-only memory");
        }
    }
}
