package io.jfabric.runtime.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import io.jfabric.os.noise.Handshake;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;

/** The secret with which ranks meet when their launcher gives them none: {@code FI_JOB_KEY}, or else that in a private file of the user's. */
final class JobKey {
    static final String REMEDY = "give all ranks the same FI_JOB_KEY, or the same file ~/.jfabric/job-key";

    private static final int BYTES = 32;
    private static final Set<PosixFilePermission> OWNERS = PosixFilePermissions.fromString("rwx------");

    private JobKey() {}

    /** Returns the key of the job with an id. */
    static byte[] of(String id) {
        String given = JobSettings.KEY.get(Map.of());
        String secret = given.isEmpty() ? read(Path.of(System.getProperty("user.home"), ".jfabric", "job-key")) : given;
        return Handshake.deriveKey(secret.getBytes(UTF_8), ("jfabric job " + id).getBytes(UTF_8));
    }

    static String read(Path file) {
        try {
            if (!Files.exists(file)) {
                create(file);
            }
            String secret = Files.readString(file).strip();
            if (secret.isEmpty() || !OWNERS.containsAll(Files.getPosixFilePermissions(file))) {
                throw new FabricException(
                        Errno.EACCES,
                        "the job's key in " + file + " is empty, or is not private",
                        "remove the file, or run chmod 600 on it",
                        null);
            }
            return secret;
        } catch (IOException e) {
            throw new FabricException(
                    Errno.EACCES, "the job's key in " + file + " cannot be used: " + e, "set FI_JOB_KEY", e);
        }
    }

    /** A link appears whole and never replaces a file, so ranks that start together all read the same secret. */
    private static void create(Path file) throws IOException {
        Path folder = Files.createDirectories(file.getParent(), PosixFilePermissions.asFileAttribute(OWNERS));
        Path draft = Files.createTempFile(folder, "draft", "");
        try {
            Files.createLink(file, Files.writeString(draft, HexFormat.of().formatHex(Linux.randomBytes(BYTES)) + "\n"));
        } catch (FileAlreadyExistsException anotherRankWasQuicker) {
            // and its secret holds
        } finally {
            Files.delete(draft);
        }
    }
}
