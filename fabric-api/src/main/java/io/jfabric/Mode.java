package io.jfabric;

/**
 * A requirement that a provider may place on the application ({@code fi_info.mode} and {@code mr_mode}). A provider
 * matches only if the application {@linkplain Hints#tolerate tolerates} all of its modes. jfabric's own providers have
 * none.
 */
public enum Mode {
    /** Remote completion data consumes a posted receive ({@code FI_RX_CQ_DATA}). */
    RX_CQ_DATA,
    /** Local buffers must be registered ({@code FI_MR_LOCAL}). */
    MR_LOCAL,
    /** Device buffers must be registered ({@code FI_MR_HMEM}). */
    MR_HMEM,
    /** Remote memory is addressed by its virtual address ({@code FI_MR_VIRT_ADDR}). */
    MR_VIRT_ADDR,
    /** Registered memory must be backed by pages ({@code FI_MR_ALLOCATED}). */
    MR_ALLOCATED,
    /** The provider chooses the keys of regions ({@code FI_MR_PROV_KEY}). */
    MR_PROV_KEY
}
