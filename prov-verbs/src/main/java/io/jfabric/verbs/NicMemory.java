package io.jfabric.verbs;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.hmem.spi.MemoryInterface;

/** The memory interface {@code nic}, through which the processor reaches a {@link NicBlock}. */
public final class NicMemory implements MemoryInterface, MemoryDriver {
    /** Makes the interface, for the service loader. */
    public NicMemory() {}

    @Override
    public String name() {
        return NicBlock.DEVICE.interfaceName();
    }

    @Override
    public boolean isListed() {
        return false;
    }

    @Override
    public MemoryDriver load() {
        return this;
    }

    @Override
    public int deviceCount() {
        return 1;
    }

    @Override
    public long allocate(int device, long byteSize) {
        throw onlyByDomain();
    }

    @Override
    public void free(int device, long pointer) {
        throw onlyByDomain();
    }

    private static FabricException onlyByDomain() {
        return new FabricException(
                Errno.ENOSYS, "a card's memory comes only from Domain.allocate, with DEVICE_NIC_MEM");
    }

    @Override
    public boolean identify(long pointer, Allocation result) {
        NicBlock block = NicBlock.at(pointer);
        if (block != null) {
            result.set(0, block.context, block.pointer, block.pointer, block.byteSize);
        }
        return block != null;
    }

    @Override
    public void copyIn(Allocation owner, long pointer, long hostAddress, long byteCount) {
        blockAt(pointer).copy(pointer, hostAddress, byteCount, true);
    }

    @Override
    public void copyOut(Allocation owner, long pointer, long hostAddress, long byteCount) {
        blockAt(pointer).copy(pointer, hostAddress, byteCount, false);
    }

    private static NicBlock blockAt(long pointer) {
        NicBlock block = NicBlock.at(pointer);
        if (block == null) {
            throw new FabricException(Errno.EFAULT, "the card's memory has been freed");
        }
        return block;
    }
}
