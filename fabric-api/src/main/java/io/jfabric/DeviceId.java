package io.jfabric;

import java.io.Serializable;
import java.util.Locale;

/**
 * A GPU or other device that has memory of its own (the {@code iface} and {@code device} of {@code fi_mr_attr}).
 *
 * @param interfaceName the name of the device's memory interface: {@code cuda}, {@code ze} (Level Zero), or the name of
 *     a plug-in
 * @param index the device's number within that interface, from 0
 */
public record DeviceId(String interfaceName, int index) implements Serializable {
    /**
     * Makes an identifier, and converts the name to lower case. The name must have 1 to 16 letters and digits, and the
     * index must not be negative.
     */
    public DeviceId {
        interfaceName = interfaceName.strip().toLowerCase(Locale.ROOT);
        if (!interfaceName.matches("[a-z0-9]{1,16}")) {
            throw new IllegalArgumentException(
                    "a memory interface's name has 1 to 16 letters and digits, such as cuda");
        }
        if (index < 0) {
            throw new IllegalArgumentException("the device's number is negative: " + index);
        }
    }

    /** Names an NVIDIA GPU by its CUDA ordinal. */
    public static DeviceId cuda(int index) {
        return new DeviceId("cuda", index);
    }

    /** Names a GPU of the first Level Zero driver. */
    public static DeviceId levelZero(int index) {
        return new DeviceId("ze", index);
    }

    @Override
    public String toString() {
        return interfaceName + ":" + index;
    }
}
