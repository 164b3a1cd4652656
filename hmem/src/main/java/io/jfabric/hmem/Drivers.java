package io.jfabric.hmem;

import static java.util.Objects.requireNonNull;

import io.jfabric.DeviceId;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.hmem.driver.BuiltIn;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.hmem.spi.MemoryInterface;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory interfaces by name. Each is loaded on first use, and the result stands, good or bad. */
final class Drivers {
    private static final Set<String> UNLISTED = new HashSet<>();
    private static final Map<String, Slot> SLOTS = discover();

    private Drivers() {}

    private static final class Slot {
        private final String name;
        private final Supplier<MemoryDriver> loader;
        private volatile @Nullable MemoryDriver driver;
        private @Nullable FabricException failure;

        Slot(String name, Supplier<MemoryDriver> loader) {
            this.name = name;
            this.loader = loader;
        }

        MemoryDriver get() {
            MemoryDriver loaded = driver;
            return loaded != null ? loaded : load();
        }

        private synchronized MemoryDriver load() {
            try {
                if (driver == null && failure == null) {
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

    private static Map<String, Slot> discover() {
        Map<String, Slot> slots = new LinkedHashMap<>();
        slots.put("cuda", new Slot("cuda", BuiltIn::cuda));
        slots.put("ze", new Slot("ze", BuiltIn::levelZero));
        try {
            for (MemoryInterface plugIn : ServiceLoader.load(MemoryInterface.class, Drivers.class.getClassLoader())) {
                slots.put(plugIn.name(), new Slot(plugIn.name(), plugIn::load));
                if (!plugIn.isListed()) {
                    UNLISTED.add(plugIn.name());
                }
            }
        } catch (ServiceConfigurationError e) {
            new Log("io.jfabric.hmem").log(Level.WARNING, "a memory interface cannot be loaded", e);
        }
        return slots;
    }

    static List<String> names() {
        return SLOTS.keySet().stream().filter(name -> !UNLISTED.contains(name)).toList();
    }

    static MemoryDriver get(String name) {
        Slot slot = SLOTS.get(name);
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
