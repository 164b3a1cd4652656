package io.jfabric;

/**
 * A promise that one kind of operation is processed by its target after an earlier one of another kind from the same
 * endpoint ({@code msg_order}). It says nothing about the order of completions.
 */
public enum Ordering {
    /** {@code FI_ORDER_SAS}: messages are matched in the order in which they were sent. */
    SEND_AFTER_SEND,
    /** {@code FI_ORDER_SAR}. */
    SEND_AFTER_READ,
    /** {@code FI_ORDER_SAW}. */
    SEND_AFTER_WRITE,
    /** {@code FI_ORDER_RAS}. */
    READ_AFTER_SEND,
    /** {@code FI_ORDER_RAR}. */
    READ_AFTER_READ,
    /** {@code FI_ORDER_RAW}. */
    READ_AFTER_WRITE,
    /** {@code FI_ORDER_WAS}. */
    WRITE_AFTER_SEND,
    /** {@code FI_ORDER_WAR}. */
    WRITE_AFTER_READ,
    /** {@code FI_ORDER_WAW}. */
    WRITE_AFTER_WRITE,
    /** The four {@code FI_ORDER_ATOMIC_*}: atomics are applied in the order of their posts. */
    ATOMIC_AFTER_ATOMIC
}
