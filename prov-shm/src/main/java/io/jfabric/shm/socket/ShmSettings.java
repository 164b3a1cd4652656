package io.jfabric.shm.socket;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.spi.Setting;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a shm domain.
 *
 * @param directory where sockets are; without one, they are in the abstract namespace
 * @param anyUser whether peers of other users are accepted
 * @param pull whether large messages may be read out of the sender's memory
 */
public record ShmSettings(@Nullable Path directory, boolean anyUser, boolean pull) {
    private static final Setting<String> DIRECTORY = Setting.text(
            "FI_SHM_DIR", "", "A directory for the endpoints' sockets, for containers that share only a volume.");
    private static final Setting<Boolean> ANY_USER =
            Setting.flag("FI_SHM_ANY_USER", false, "Talk to endpoints of other users too. Both sides must set it.");
    private static final Setting<Boolean> DISABLE_CMA =
            Setting.flag("FI_SHM_DISABLE_CMA", false, "Never read a sender's memory with process_vm_readv.");

    /** The definitions. */
    public static final List<Setting<?>> ALL = List.of(DIRECTORY, ANY_USER, DISABLE_CMA);

    /** Reads the values in force. */
    public static ShmSettings read(Map<String, String> inCode) {
        return new ShmSettings(directory(DIRECTORY.get(inCode)), ANY_USER.get(inCode), !DISABLE_CMA.get(inCode));
    }

    private static @Nullable Path directory(String text) {
        if (text.isEmpty()) {
            return null;
        }
        if (!new File(text).isDirectory()) {
            throw new FabricException(Errno.EINVAL, DIRECTORY + " is '" + text + "', which is not a directory");
        }
        return Path.of(text).toAbsolutePath();
    }
}
