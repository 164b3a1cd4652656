package io.jfabric.provider;

/** The traffic of one protocol of one endpoint, counted under that endpoint's guard. */
public final class Meter {
    public long operations;
    public long bytes;

    public Meter() {}

    /** Counts an operation. */
    public void add(long byteCount) {
        operations++;
        bytes += byteCount;
    }
}
