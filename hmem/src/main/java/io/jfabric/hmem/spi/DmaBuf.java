package io.jfabric.hmem.spi;

/** A range of device memory as a dma-buf, which a network card can register. Close it once the card has done so. */
public final class DmaBuf implements AutoCloseable {
    private final int descriptor;
    private final long offset;
    private final Runnable release;

    /** Describes a dma-buf. {@code release} closes the descriptor, unless the driver keeps it. */
    public DmaBuf(int descriptor, long offset, Runnable release) {
        this.descriptor = descriptor;
        this.offset = offset;
        this.release = release;
    }

    /** Returns the file descriptor. */
    public int descriptor() {
        return descriptor;
    }

    /** Returns where the range starts in the dma-buf. */
    public long offset() {
        return offset;
    }

    @Override
    public void close() {
        release.run();
    }
}
