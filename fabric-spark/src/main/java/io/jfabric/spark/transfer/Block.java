package io.jfabric.spark.transfer;

/** The partitions from {@code start} up to, but not including, {@code end} of one map task's output. */
public record Block(int shuffle, long map, int start, int end) {}
