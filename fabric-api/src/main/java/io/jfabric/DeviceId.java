package io.jfabric;

import java.util.Locale;

/**
 * A device that has memory of its own (the {@code iface} and {@code device} of {@code fi_mr_attr}).
 *
 * @param interfaceName the memory interface that reaches it: {@code cuda}, {@code ze}, or that of a plug-in
 * @param index its number within that interface, from 0
 */
public record DeviceId(String interfaceName, int index) {
    /** Puts the name in lower case, and checks both parts. */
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
