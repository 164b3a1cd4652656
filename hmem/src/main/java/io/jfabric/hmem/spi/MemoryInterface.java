package io.jfabric.hmem.spi;

import io.jfabric.DeviceId;
import io.jfabric.FabricException;

/** A kind of device memory ({@code enum fi_hmem_iface}), found by {@link java.util.ServiceLoader}. */
public interface MemoryInterface {
    /** Returns the {@link DeviceId#interfaceName()} of its devices, without loading anything. */
    String name();

    /**
     * Tells whether programs allocate this memory themselves. If not, only a provider does, and {@code Hmem.interfaces()} leaves it out.
     */
    default boolean isListed() {
        return true;
    }

    /**
     * Loads the driver. This is called at most once.
     *
     * @throws FabricException if there is no driver or no device; its message is shown to the user as the reason
     */
    MemoryDriver load();
}
