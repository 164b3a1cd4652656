package io.jfabric.hmem.driver;

import io.jfabric.hmem.spi.MemoryDriver;

/** The way into this package. Referring to it loads no class of JNA's. */
public final class BuiltIn {
    private BuiltIn() {}

    /** Loads the CUDA driver, without creating a context. */
    public static MemoryDriver cuda() {
        return CudaDriver.load();
    }

    /** Loads the Level Zero driver. */
    public static MemoryDriver levelZero() {
        return LevelZeroDriver.load();
    }
}
