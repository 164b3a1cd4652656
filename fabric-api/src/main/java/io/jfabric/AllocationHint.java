package io.jfabric;

import java.util.Locale;

/**
 * A preference for where {@link Domain#allocate} puts a region. A hint that cannot be met never makes the allocation
 * fail. A provider may define hints of its own, and ignores those that it does not know.
 *
 * @param name the hint's name, in upper case
 */
public record AllocationHint(String name) {
    /** Memory on the network card, where remote atomics and small writes do not cross the host's bus. */
    public static final AllocationHint DEVICE_NIC_MEM = new AllocationHint("DEVICE_NIC_MEM");

    /** Makes a hint, and converts its name to upper case. */
    public AllocationHint {
        name = name.strip().toUpperCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return name;
    }
}
