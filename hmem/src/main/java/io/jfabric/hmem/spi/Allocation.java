package io.jfabric.hmem.spi;

/**
 * A driver's description of one allocation of device memory. The object is mutable and reused, so that copying memory
 * creates no garbage.
 */
public final class Allocation {
    private int device;
    private long context;
    private long id;
    private long base;
    private long byteSize;

    /** Makes an empty description. */
    public Allocation() {}

    /** Sets all of the description's fields. */
    public void set(int device, long context, long id, long base, long byteSize) {
        this.device = device;
        this.context = context;
        this.id = id;
        this.base = base;
        this.byteSize = byteSize;
    }

    /** Returns the number of the device. */
    public int device() {
        return device;
    }

    /** Returns the driver's context that owns the allocation. */
    public long context() {
        return context;
    }

    /**
     * Returns an identifier that no other memory of this process has had, even at the same address. Allocations from
     * the same driver pool may share one identifier.
     */
    public long id() {
        return id;
    }

    /** Returns the pointer to the first byte. */
    public long base() {
        return base;
    }

    /** Returns the length in bytes. */
    public long byteSize() {
        return byteSize;
    }
}
