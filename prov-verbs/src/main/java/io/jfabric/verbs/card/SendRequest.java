package io.jfabric.verbs.card;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import io.jfabric.verbs.Abi;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** An {@code ibv_send_wr} with one buffer, which one thread at a time fills in and posts. */
final class SendRequest {
    private static final int GATHER = Abi.IbvSendWr.SIZEOF;
    private static final int REFUSED = GATHER + Abi.IbvSge.SIZEOF;

    /** Kept reachable for the sake of {@link #at}. */
    private final MemorySegment bytes = Arena.ofAuto().allocate(REFUSED + Long.BYTES, Long.BYTES);

    private final long at = bytes.address();
    private final Routine post;

    SendRequest(long context) {
        post = Routine.at(context + Abi.IbvContext.OPS__POST_SEND);
        Window.set(at + Abi.IbvSendWr.SG_LIST, at + GATHER);
        setInt(Abi.IbvSendWr.NUM_SGE, 1);
    }

    private void setInt(int offset, int value) {
        Window.MEMORY.set(JAVA_INT, at + offset, value);
    }

    SendRequest local(long address, int length, int key) {
        Window.set(at + GATHER + Abi.IbvSge.ADDR, address);
        setInt(GATHER + Abi.IbvSge.LENGTH, length);
        setInt(GATHER + Abi.IbvSge.LKEY, key);
        return this;
    }

    SendRequest remote(long address, int key, int data) {
        Window.set(at + Abi.IbvSendWr.WR__RDMA__REMOTE_ADDR, address);
        setInt(Abi.IbvSendWr.WR__RDMA__RKEY, key);
        setInt(Abi.IbvSendWr.IMM_DATA, data);
        return this;
    }

    SendRequest destination(long addressHandle, int queuePair, int key) {
        Window.set(at + Abi.IbvSendWr.WR__UD__AH, addressHandle);
        setInt(Abi.IbvSendWr.WR__UD__REMOTE_QPN, queuePair);
        setInt(Abi.IbvSendWr.WR__UD__REMOTE_QKEY, key);
        return this;
    }

    /** Posts what has been filled in, and tells whether the card has taken it. */
    boolean post(long queuePair, long id, int opcode, int flags) {
        Window.set(at + Abi.IbvSendWr.WR_ID, id);
        setInt(Abi.IbvSendWr.OPCODE, opcode);
        setInt(Abi.IbvSendWr.SEND_FLAGS, flags);
        return (int) post.call(queuePair, at, at + REFUSED, 0) == 0;
    }
}
