package io.jfabric.hmem;

import static java.util.Objects.requireNonNull;

import io.jfabric.DeviceId;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.driver.BuiltIn;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.hmem.spi.MemoryInterface;
import io.jfabric.os.Heap;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory interfaces by name. Each is loaded on first use, and the result stands, good or bad. */
final class Drivers {
    /** No static initialiser fills this, since one that ran out of heap would not be tried again. */
    private static volatile @Nullable Map<String, Slot> found;

    private Drivers() {}

    private static final class Slot {
        private final String name;
        private final boolean isListed;
        private final Supplier<MemoryDriver> loader;
        private volatile @Nullable MemoryDriver driver;
        private @Nullable FabricException failure;

        Slot(String name, boolean isListed, Supplier<MemoryDriver> loader) {
            this.name = name;
            this.isListed = isListed;
            this.loader = loader;
        }

        MemoryDriver get() {
            MemoryDriver loaded = driver;
            return loaded != null ? loaded : load();
        }

        private synchronized MemoryDriver load() {
            try {
                if (driver == null && failure == null) {
                    Heap.checkRoomForClasses();
                    driver = loader.get();
                }
            } catch (FabricException e) {
                failure = e;
            } catch (LinkageError | IllegalCallerException e) {
                failure = new FabricException(Errno.ENOSYS, describe(e), e);
            }
            if (failure != null) {
                throw new FabricException(
                        failure.errno(), name + " is not available: " + failure.getMessage(), failure);
            }
            return requireNonNull(driver);
        }

        private static String describe(Throwable thrown) {
            Throwable cause = Objects.requireNonNullElse(thrown.getCause(), thrown);
            return cause instanceof IllegalCallerException
                    ? "JNA has no native access; add com.sun.jna to --enable-native-access"
                    : cause.toString().replaceAll("\\s+", " ");
        }
    }

    private static Map<String, Slot> slots() {
        Map<String, Slot> slots = found;
        return slots != null ? slots : discover();
    }

    private static synchronized Map<String, Slot> discover() {
        if (found != null) {
            return found;
        }
        Heap.checkRoomForClasses();
        Map<String, Slot> slots = new LinkedHashMap<>();
        slots.put("cuda", new Slot("cuda", true, BuiltIn::cuda));
        slots.put("ze", new Slot("ze", true, BuiltIn::levelZero));
        try {
            for (MemoryInterface plugIn : ServiceLoader.load(MemoryInterface.class, Drivers.class.getClassLoader())) {
                slots.put(plugIn.name(), new Slot(plugIn.name(), plugIn.isListed(), plugIn::load));
            }
        } catch (ServiceConfigurationError e) {
            new Log("io.jfabric.hmem").log(Level.WARNING, "a memory interface cannot be loaded", e);
        }
        found = slots;
        return slots;
    }

    static List<String> names() {
        return slots().values().stream()
                .filter(slot -> slot.isListed)
                .map(slot -> slot.name)
                .toList();
    }

    static MemoryDriver get(String name) {
        Slot slot = slots().get(name);
        if (slot == null) {
            throw new FabricException(
                    Errno.ENOSYS, "there is no memory interface '" + name + "'; there are " + names());
        }
        return slot.get();
    }

    static MemoryDriver get(DeviceId device) {
        MemoryDriver driver = get(device.interfaceName());
        if (device.index() >= driver.deviceCount()) {
            throw new FabricException(
                    Errno.EINVAL, "there is no device " + device + "; the last is " + (driver.deviceCount() - 1));
        }
        return driver;
    }
}
