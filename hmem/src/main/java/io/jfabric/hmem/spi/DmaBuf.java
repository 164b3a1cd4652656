package io.jfabric.hmem.spi;

/**
 * Device memory as a dma-buf, which a network card can register. Close it once the card has done so.
 *
 * @param descriptor the dma-buf's file descriptor
 * @param offset where the memory starts in the dma-buf
 * @param release closes the descriptor, unless the driver keeps it
 */
public record DmaBuf(int descriptor, long offset, Runnable release) implements AutoCloseable {
    @Override
    public void close() {
        release.run();
    }
}
