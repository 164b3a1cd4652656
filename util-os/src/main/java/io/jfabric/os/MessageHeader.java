package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A {@code struct msghdr} with one buffer and room for one descriptor.
 *
 * <pre>
 *  0 name   8 namelen   16 iov   24 iovlen   32 control   40 controllen   48 flags     struct msghdr
 * 56 base  64 length                                                                   struct iovec
 * 72 length   80 level   84 type   88 descriptor                                       struct cmsghdr
 * </pre>
 */
final class MessageHeader {
    private static final int IOV = 16;
    private static final int IOV_COUNT = 24;
    private static final int CONTROL = 32;
    private static final int CONTROL_LENGTH = 40;
    private static final int FLAGS = 48;
    private static final int IOVEC = 56;
    private static final int CMSG = 72;
    private static final int CMSG_LEVEL = 80;
    private static final int CMSG_TYPE = 84;
    private static final int CMSG_DATA = 88;
    private static final int SIZE = 96;

    /** Without the usual padding, which would let a peer pass a second descriptor. */
    private static final int ONE_DESCRIPTOR = CMSG_DATA + Integer.BYTES - CMSG;

    private static final int SOL_SOCKET = 1;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_CTRUNC = 8;

    private final MemorySegment struct;

    MessageHeader(Arena arena, MemorySegment buffer) {
        struct = arena.allocate(SIZE, Long.BYTES);
        struct.set(JAVA_LONG, IOV, struct.address() + IOVEC);
        struct.set(JAVA_LONG, IOV_COUNT, 1);
        struct.set(JAVA_LONG, IOVEC, buffer.address());
        struct.set(JAVA_LONG, IOVEC + Long.BYTES, buffer.byteSize());
    }

    long address() {
        return struct.address();
    }

    void expectDescriptor() {
        struct.set(JAVA_LONG, CONTROL, struct.address() + CMSG);
        struct.set(JAVA_LONG, CONTROL_LENGTH, ONE_DESCRIPTOR);
    }

    void attach(int descriptor) {
        expectDescriptor();
        struct.set(JAVA_LONG, CMSG, ONE_DESCRIPTOR);
        struct.set(JAVA_INT, CMSG_LEVEL, SOL_SOCKET);
        struct.set(JAVA_INT, CMSG_TYPE, SCM_RIGHTS);
        struct.set(JAVA_INT, CMSG_DATA, descriptor);
    }

    boolean hasLostDescriptor() {
        return (struct.get(JAVA_INT, FLAGS) & MSG_CTRUNC) != 0;
    }

    @Nullable
    Descriptor takeDescriptor() {
        boolean present = struct.get(JAVA_LONG, CONTROL_LENGTH) >= ONE_DESCRIPTOR
                && struct.get(JAVA_INT, CMSG_LEVEL) == SOL_SOCKET
                && struct.get(JAVA_INT, CMSG_TYPE) == SCM_RIGHTS;
        return present ? new Descriptor(struct.get(JAVA_INT, CMSG_DATA)) : null;
    }
}
