package io.jfabric.hmem.spi;

/**
 * Copies between a device and one staging buffer, which may go on after the call that starts them. Each copy takes one of a few
 * numbered slots, which is not used again before it has been awaited. One thread at a time uses a stream. A call that fails throws a
 * {@link io.jfabric.FabricException}.
 */
public interface CopyStream {
    /** Tells whether this stream can copy to and from an allocation. */
    boolean serves(Allocation owner);

    /** Tells whether the application has destroyed the stream's context, and with it the stream and the pinning of its buffer. */
    default boolean isLost() {
        return false;
    }

    /** Makes later copies wait for the device's work that a synchronous copy would wait for now. */
    default void catchUp() {}

    /** Starts a copy from the staging buffer. */
    void startIn(int slot, Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Starts a copy to the staging buffer. */
    void startOut(int slot, Allocation owner, long pointer, long hostAddress, long byteCount);

    /** Returns when the last copy of a slot has finished. */
    default void await(int slot) {}

    /** Gives up a stream that has no copy under way and is not {@linkplain #isLost lost}, and unpins its buffer. */
    default void close() {}
}
