package io.jfabric.hmem.spi;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.util.Optional;

/**
 * The driver of one {@link MemoryInterface}, which allocates, copies and exports device memory.
 *
 * <p>Any thread may call any method, and each method must leave the thread's own device state unchanged. A copy returns
 * only when the device has finished it. The caller has already checked the copy's ranges against {@link #identify}. A
 * call that fails throws a {@link FabricException}.
 */
public interface MemoryDriver {
    /** The bytes that a driver may use for an IPC handle. */
    int HANDLE_BYTES = 64;

    /** Returns the number of devices, at least 1. */
    int deviceCount();

    /** Allocates device memory, and returns its pointer. {@code byteSize} is at least 1. */
    long allocate(int device, long byteSize);

    /** Frees what {@link #allocate} returned. */
    void free(int device, long pointer);

    /** Describes the device allocation that holds a pointer, or returns {@code false} if none does. */
    boolean identify(long pointer, Allocation result);

    /** Copies from the host to the device. */
    void copyIn(Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Copies from the device to the host. */
    void copyOut(Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Copies between two allocations, or returns {@code false} if that must go through the host. */
    default boolean copy(Allocation sourceOwner, long source, Allocation targetOwner, long target, long byteCount) {
        return false;
    }

    /** Pins host memory, or returns {@code false} if this driver has no such call. */
    default boolean pin(int device, long hostAddress, long byteSize) {
        return false;
    }

    /** Undoes a {@link #pin}. */
    default void unpin(int device, long hostAddress) {}

    /**
     * Tells whether a long copy from some native memory to a device is likely to be faster by way of a
     * {@link CopyStream}.
     */
    default boolean gainsFromStaging(long hostAddress) {
        return false;
    }

    /**
     * Pins a staging buffer, and opens a stream between it and the device that holds {@code near}. Returns nothing if
     * this driver has only synchronous copies.
     */
    default Optional<CopyStream> openStream(Allocation near, long hostAddress, long byteSize, int slots) {
        return Optional.empty();
    }

    /** Returns the PCI address of a device, such as {@code 0000:10:1c.0}, if it is known. */
    default Optional<String> pciAddress(int device) {
        return Optional.empty();
    }

    /**
     * Prepares an allocation for access by a network card or another process. Neither can wait for this process's work
     * on the device. So after this call, the application's synchronous copies, past and future, must really have
     * finished when they return.
     */
    default void prepareForPeers(Allocation allocation) {}

    /** Returns a range of an allocation as a dma-buf, or nothing if the driver cannot export one. */
    default Optional<DmaBuf> exportDmaBuf(Allocation allocation, long pointer, long byteCount) {
        return Optional.empty();
    }

    /**
     * Exports an allocation to other processes. Returns an IPC handle of {@link #HANDLE_BYTES} bytes, which stays valid
     * until the allocation is freed.
     */
    default byte[] export(Allocation allocation) {
        throw new FabricException(Errno.ENOSYS, "this memory interface has no IPC");
    }

    /**
     * Refreshes a handle from {@link #export} before each further use. Implement this if the driver's handles expire
     * before the allocation is freed.
     */
    default void renew(Allocation allocation, byte[] handle) {}

    /**
     * Maps an allocation that process {@code pid} has exported, and returns the pointer to its start. It must be
     * possible to copy from the mapping to the allocation {@code near}.
     */
    default long open(byte[] handle, int pid, Allocation near) {
        throw new FabricException(Errno.ENOSYS, "this memory interface has no IPC");
    }

    /** Unmaps what {@link #open} mapped. */
    default void close(Allocation opened) {}

    /**
     * Records a context that the application has created. Implement this if the driver cannot find a pointer's context
     * by itself.
     */
    default void adoptContext(long context) {}

    /** Undoes {@link #adoptContext}. */
    default void releaseContext(long context) {}
}
