package io.jfabric.runtime.launch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A process's hold on its rank in a directory, while the job meets: a lock on a file. A second process that wants the
 * rank writes to that file, so that both fail.
 */
final class RankClaim implements AutoCloseable {
    private final Path file;
    private final int rank;
    private final FileChannel channel;

    RankClaim(Path directory, int rank) throws IOException {
        this.rank = rank;
        file = directory.resolve("claim-" + rank);
        channel = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, java.nio.file.LinkOption.NOFOLLOW_LINKS);
        if (!tryLock()) {
            try (channel) {
                channel.write(ByteBuffer.allocate(1));
            }
            throw Rendezvous.claimedTwice(rank);
        }
        channel.truncate(0);
    }

    private boolean tryLock() {
        try {
            return channel.tryLock() != null;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        } catch (IOException fileSystemHasNoLocks) {
            return true;
        }
    }

    /** Throws if another process has wanted the rank. */
    void check() throws IOException {
        if (channel.size() > 0) {
            throw Rendezvous.claimedTwice(rank);
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(file);
        }
    }
}
