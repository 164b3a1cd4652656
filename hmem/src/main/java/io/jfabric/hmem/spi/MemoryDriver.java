package io.jfabric.hmem.spi;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.util.Optional;

/**
 * The calls of one memory interface. Any thread may make any of them, and each leaves the thread's own device state as
 * it found it. A copy returns only when the device has finished it. Its ranges have been checked against
 * {@link #identify}. A call that fails throws a {@link FabricException}.
 */
public interface MemoryDriver {
    /** The bytes that a driver may use for an IPC handle. */
    int HANDLE_BYTES = 64;

    /** Returns the number of devices, at least 1. */
    int deviceCount();

    /** Allocates at least one byte, and returns its pointer. */
    long allocate(int device, long byteSize);

    /** Frees what {@link #allocate} returned. */
    void free(int device, long pointer);

    /** Describes the device allocation that holds a pointer, or returns {@code false} if none does. */
    boolean identify(long pointer, Allocation result);

    /** Copies from the host. */
    void copyIn(Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Copies to the host. */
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

    /** Tells whether a long copy from some native memory to a device is likely to be faster by way of a {@link CopyStream}. */
    default boolean gainsFromStaging(long hostAddress) {
        return false;
    }

    /** Pins a staging buffer, and opens a stream for it near an allocation; or returns nothing if all copies are synchronous. */
    default Optional<CopyStream> openStream(Allocation near, long hostAddress, long byteSize, int slots) {
        return Optional.empty();
    }

    /** Returns the PCI address of a device, such as {@code 0000:10:1c.0}, if it is known. */
    default Optional<String> pciAddress(int device) {
        return Optional.empty();
    }

    /**
     * Readies an allocation for a card or another process, which cannot wait for this one's work on the device. The application's
     * synchronous copies, past and future, must then have finished when they return.
     */
    default void prepareForPeers(Allocation allocation) {}

    /** Returns a range of an allocation as a dma-buf, or nothing if the driver cannot export one. */
    default Optional<DmaBuf> exportDmaBuf(Allocation allocation, long pointer, long byteCount) {
        return Optional.empty();
    }

    /** Returns a handle of {@link #HANDLE_BYTES} bytes, which stays good until the allocation is freed. */
    default byte[] export(Allocation allocation) {
        throw new FabricException(Errno.ENOSYS, "this memory interface has no IPC");
    }

    /** Brings such a handle up to date before each further use, for a driver whose handles do not last that long. */
    default void renew(Allocation allocation, byte[] handle) {}

    /** Maps the allocation of process {@code pid} where it can be copied to {@code near}, and returns its start. */
    default long open(byte[] handle, int pid, Allocation near) {
        throw new FabricException(Errno.ENOSYS, "this memory interface has no IPC");
    }

    /** Unmaps what {@link #open} mapped. */
    default void close(Allocation opened) {}

    /** Takes note of a context of the application's, for an interface that cannot find a pointer's by itself. */
    default void adoptContext(long context) {}

    /** Undoes {@link #adoptContext}. */
    default void releaseContext(long context) {}
}
