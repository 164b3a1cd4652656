package io.jfabric;

/**
 * A guarantee about the order in which a target processes the operations from one endpoint ({@code msg_order}). For
 * example, {@link #READ_AFTER_WRITE} means that a read is processed after any write that was posted before it. It says
 * nothing about the order of completions.
 */
public enum Ordering {
    /** Messages are matched in the order in which they were sent ({@code FI_ORDER_SAS}). */
    SEND_AFTER_SEND,
    /** A send is processed after earlier reads ({@code FI_ORDER_SAR}). */
    SEND_AFTER_READ,
    /** A send is processed after earlier writes ({@code FI_ORDER_SAW}). */
    SEND_AFTER_WRITE,
    /** A read is processed after earlier sends ({@code FI_ORDER_RAS}). */
    READ_AFTER_SEND,
    /** A read is processed after earlier reads ({@code FI_ORDER_RAR}). */
    READ_AFTER_READ,
    /** A read is processed after earlier writes ({@code FI_ORDER_RAW}). */
    READ_AFTER_WRITE,
    /** A write is processed after earlier sends ({@code FI_ORDER_WAS}). */
    WRITE_AFTER_SEND,
    /** A write is processed after earlier reads ({@code FI_ORDER_WAR}). */
    WRITE_AFTER_READ,
    /** A write is processed after earlier writes ({@code FI_ORDER_WAW}). */
    WRITE_AFTER_WRITE,
    /** Atomics are applied in the order in which they were posted (all four {@code FI_ORDER_ATOMIC_*} flags). */
    ATOMIC_AFTER_ATOMIC
}
