package io.jfabric.shm.socket;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.spi.Setting;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a shm domain.
 *
 * @param directory where sockets are; without one, they are in the abstract namespace
 * @param anyUser whether peers of other users are accepted
 * @param pull whether large messages may be read out of the sender's memory
 * @param stream whether those that could be may also go through the ring
 */
public record ShmSettings(@Nullable Path directory, boolean anyUser, boolean pull, boolean stream) {
    private static final Setting<String> DIRECTORY = Setting.text(
            "FI_SHM_DIR", "", "A directory for the endpoints' sockets, for containers that share only a volume.");
    private static final Setting<Boolean> ANY_USER =
            Setting.flag("FI_SHM_ANY_USER", false, "Talk to endpoints of other users too. Both sides must set it.");
    private static final Setting<Boolean> DISABLE_CMA =
            Setting.flag("FI_SHM_DISABLE_CMA", false, "Never read a sender's memory with process_vm_readv.");

    private static final Setting<String> LARGE_PATH = Setting.text(
            "FI_SHM_LARGE_PATH",
            "auto",
            "How large messages in ordinary memory move where both can be done: pull, stream, or auto for both at once.");

    /** The definitions. */
    public static final List<Setting<?>> ALL = List.of(DIRECTORY, ANY_USER, DISABLE_CMA, LARGE_PATH);

    /** Reads the values in force. */
    public static ShmSettings read(Map<String, String> inCode) {
        String given = LARGE_PATH.get(inCode);
        String path = given.strip().toLowerCase(Locale.ROOT);
        if (!Set.of("auto", "pull", "stream").contains(path)) {
            throw new FabricException(
                    Errno.EINVAL,
                    LARGE_PATH + " is '" + given + "', but must be auto, pull or stream",
                    "correct that setting, or unset it",
                    null);
        }
        return new ShmSettings(
                directory(DIRECTORY.get(inCode)),
                ANY_USER.get(inCode),
                !DISABLE_CMA.get(inCode) && !path.equals("stream"),
                !path.equals("pull"));
    }

    private static @Nullable Path directory(String text) {
        if (text.isEmpty()) {
            return null;
        }
        if (!new File(text).isDirectory()) {
            throw new FabricException(
                    Errno.EINVAL,
                    DIRECTORY + " is '" + text + "', which is not a directory",
                    "correct that setting, or unset it",
                    null);
        }
        return Path.of(text).toAbsolutePath();
    }
}
