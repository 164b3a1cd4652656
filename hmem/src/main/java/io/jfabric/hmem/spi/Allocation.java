package io.jfabric.hmem.spi;

/** What a driver knows of one allocation. It is filled in place, so that a copy makes no garbage. */
public final class Allocation {
    private int device;
    private long context;
    private long id;
    private long base;
    private long byteSize;

    /** Makes an empty description. */
    public Allocation() {}

    /** Fills this in. */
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

    /** Returns a number that no other memory of this process has had, even at the same address. The allocations of one pool may share it. */
    public long id() {
        return id;
    }

    /** Returns the pointer to the first byte. */
    public long base() {
        return base;
    }

    /** Returns the length. */
    public long byteSize() {
        return byteSize;
    }
}
