package io.jfabric.verbs;

import io.jfabric.DeviceId;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An allocation in a card's own memory ({@code ibv_dm}). It has no address, so its pointer is a number of ours above 32 bits of offset.
 * The card knows only the offset.
 */
public final class NicBlock {
    /** The bit above a registration's key which says that its addresses count from 0. */
    static final long ZERO_BASED = 1L << Integer.SIZE;

    static final DeviceId DEVICE = new DeviceId("nic", 0);

    private static final int ALIGNMENT_BITS = 6;

    /** The card copies only whole, aligned words of this size. */
    private static final int WORD = Integer.BYTES;

    private static final AtomicLong LAST_NUMBER = new AtomicLong();
    private static final Map<Long, NicBlock> BY_POINTER = new ConcurrentHashMap<>();

    final long context;
    final long pointer = LAST_NUMBER.incrementAndGet() << Integer.SIZE;
    final long byteSize;
    private final long handle;
    private final Routine copyIn;
    private final Routine copyOut;

    /** Where words are put together, since neither a copy's ends nor its host address need be aligned. */
    private final MemorySegment words;

    @SuppressWarnings("MustBeClosedChecker") // free() does
    private final Arena lifetime = Arena.ofShared();

    /** Allocates a zeroed block, or throws an {@link OsException}. */
    public NicBlock(long context, int byteSize) {
        this.context = context;
        this.byteSize = byteSize;
        long length = Math.ceilDiv(Math.max(1L, byteSize), WORD) * WORD;
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvAllocDmAttr.SIZEOF)
                    .setLong(Abi.IbvAllocDmAttr.LENGTH, length)
                    .setInt(Abi.IbvAllocDmAttr.LOG_ALIGN_REQ, ALIGNMENT_BITS);
            handle = extension(Abi.VerbsContext.ALLOC_DM).create(context, wanted.address(), 0, 0);
        }
        copyIn = Routine.at(handle + Abi.IbvDm.MEMCPY_TO_DM);
        copyOut = Routine.at(handle + Abi.IbvDm.MEMCPY_FROM_DM);
        words = Arena.ofAuto().allocate(length, WORD);
        copyIn.call(handle, 0, words.address(), length);
        BY_POINTER.put(pointer, this);
    }

    /** Finds a function as {@code verbs_get_ctx_op} does. */
    private Routine extension(int before) {
        boolean isThere = Window.get(context + Abi.IbvContext.ABI_COMPAT) == -1
                && Window.get(context - Abi.VerbsContext.SZ) >= before + (long) Abi.IbvContext.SIZEOF
                && Window.get(context - before) != 0;
        if (!isThere) {
            throw new OsException("ibv_alloc_dm", OsException.ENOSYS);
        }
        return Routine.at(context - before);
    }

    static @Nullable NicBlock at(long pointer) {
        return BY_POINTER.get(pointer & -ZERO_BASED);
    }

    /** Returns what a card calls an address in memory that has a key. */
    public static long onCard(long address, long key) {
        return (key & ZERO_BASED) == 0 ? address : Integer.toUnsignedLong((int) address);
    }

    /** Returns the block as device memory. */
    public Memory memory() {
        return Memory.device(DEVICE, pointer, byteSize, lifetime.scope());
    }

    /** Registers the block's start, and returns the {@code ibv_mr}. */
    long register(long domain, long length, int access) {
        return extension(Abi.VerbsContext.REG_DM_MR)
                .create(domain, handle, 0, length, access | Abi.IBV_ACCESS_ZERO_BASED, 0);
    }

    /** Copies to or from the host. A word that is written only in part is read first. */
    synchronized void copy(long at, long host, long count, boolean isInward) {
        if (!lifetime.scope().isAlive()) {
            throw new FabricException(Errno.EFAULT, "the card's memory has been freed");
        }
        long offset = at - pointer;
        long start = offset & -WORD;
        long length = Math.ceilDiv(offset + count, WORD) * WORD - start;
        if (!isInward || length != count) {
            check(copyOut.call(words.address() + start, handle, start, length));
        }
        if (isInward) {
            MemorySegment.copy(Window.MEMORY, host, words, offset, count);
            check(copyIn.call(handle, start, words.address() + start, length));
        } else {
            MemorySegment.copy(words, offset, Window.MEMORY, host, count);
        }
    }

    private static void check(long result) {
        if ((int) result != 0) {
            throw new FabricException(
                    Errno.EFAULT, "the card has refused a copy of its memory, with error " + (int) result);
        }
    }

    /** Frees the block, which must no longer be registered. */
    public synchronized void free() {
        BY_POINTER.remove(pointer);
        lifetime.close();
        extension(Abi.VerbsContext.FREE_DM).call(handle);
    }
}
