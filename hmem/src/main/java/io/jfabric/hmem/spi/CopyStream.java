package io.jfabric.hmem.spi;

/**
 * A stream of asynchronous copies between a device and one staging buffer on the host. Each copy takes one of a few
 * numbered slots. The caller must {@link #await} a slot before using it again. One thread at a time uses a stream. A
 * call that fails throws a {@link io.jfabric.FabricException}.
 */
public interface CopyStream {
    /** Tells whether this stream can copy to and from an allocation. */
    boolean serves(Allocation owner);

    /**
     * Tells whether the application has destroyed the stream's context, and with it the stream and the pinning of its
     * buffer.
     */
    default boolean isLost() {
        return false;
    }

    /**
     * Makes later copies wait for the work that the application has queued on the device so far, as a synchronous copy
     * would.
     */
    default void catchUp() {}

    /** Starts a copy from the staging buffer to the device. */
    void startIn(int slot, Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Starts a copy from the device to the staging buffer. */
    void startOut(int slot, Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Waits until the last copy of a slot has finished. */
    default void await(int slot) {}

    /**
     * Destroys the stream, and unpins its buffer. The stream must have no copy in progress, and must not be
     * {@linkplain #isLost lost}.
     */
    default void close() {}
}
