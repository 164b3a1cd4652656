package io.jfabric.provider.observe;

/** The traffic of one protocol of one endpoint, counted under that endpoint's guard. */
public final class Meter {
    long operations;
    long bytes;

    Meter() {}

    /** Counts an operation. */
    public void add(long byteCount) {
        operations++;
        bytes += byteCount;
    }
}
