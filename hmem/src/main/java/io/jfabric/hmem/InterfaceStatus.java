package io.jfabric.hmem;

import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says whether a memory interface, such as CUDA, can be used on this machine. See {@link Hmem#interfaces()}. */
public final class InterfaceStatus {
    private final String name;
    private final int deviceCount;
    private final @Nullable String obstacle;

    InterfaceStatus(String name, int deviceCount, @Nullable String obstacle) {
        this.name = name;
        this.deviceCount = deviceCount;
        this.obstacle = obstacle;
    }

    /** Returns the interface's name. */
    public String name() {
        return name;
    }

    /** Returns the number of its devices. */
    public int deviceCount() {
        return deviceCount;
    }

    /** Returns the reason why the interface cannot be used, or nothing if it can. */
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    @Override
    public String toString() {
        return Objects.requireNonNullElse(
                obstacle, name + " is live" + (deviceCount == 0 ? "" : ", with " + deviceCount + " devices"));
    }
}
