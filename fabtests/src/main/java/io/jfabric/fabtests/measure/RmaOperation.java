package io.jfabric.fabtests.measure;

/** The values of {@code -o}. */
public enum RmaOperation {
    WRITE,
    WRITEDATA,
    READ
}
