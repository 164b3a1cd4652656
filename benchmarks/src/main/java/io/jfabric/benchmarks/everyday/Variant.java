package io.jfabric.benchmarks.everyday;

/** How a program differs from the yardstick's. */
enum Variant {
    PLAIN,
    SAFE,
    ARRAYS,
    /** The sender writes each message, the receiver reads it, and both go round 64 buffers. */
    CHANGING,
    /** The JVM has first run every operation on every kind of memory and provider. */
    SEASONED
}
