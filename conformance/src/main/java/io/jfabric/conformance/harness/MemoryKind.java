package io.jfabric.conformance.harness;

import io.jfabric.Capability;
import io.jfabric.DeviceId;
import io.jfabric.Domain;
import io.jfabric.Info;
import io.jfabric.hmem.Hmem;
import java.util.List;
import java.util.Optional;

/** Where a {@link Buffer} is. */
public enum MemoryKind {
    /** An ordinary native segment. */
    NATIVE,
    /** An array. */
    HEAP,
    /** A region from {@link Domain#allocate}. */
    ALLOCATED,
    /** The first GPU of this machine. */
    DEVICE;

    /** Returns the kinds that an endpoint can use on this machine. */
    public static List<MemoryKind> usableWith(Info info) {
        return info.has(Capability.HMEM) && device().isPresent() ? List.of(values()) : List.of(NATIVE, HEAP, ALLOCATED);
    }

    static Optional<DeviceId> device() {
        return Hmem.interfaces().stream()
                .filter(status -> status.deviceCount() > 0)
                .findFirst()
                .map(status -> new DeviceId(status.name(), 0));
    }
}
