package io.jfabric.streams.meeting;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Fabric;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Initialisers;
import io.jfabric.os.Linux;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.TcpOwner;
import io.jfabric.os.UnixSocket;
import io.jfabric.spi.Setting;
import io.jfabric.streams.ring.Ring;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A meeting at a Unix socket. The end that comes first listens, and the other sends it a memory file and hangs up.
 *
 * <p>In one network namespace, the name is abstract, and is made of the cookies of the two TCP sockets. Anyone can take
 * such a name, so each end checks that the other's user owns the far TCP socket. In a directory that the operator has
 * named, the name is made of the four addresses, and the two users must be the same.
 */
final class ShmMeeting implements Meeting {
    static final Setting<String> DIRECTORY = Setting.text("FI_SHM_DIR", "", "As for the provider shm.");
    private static final Setting<String> PROVIDER = Setting.text("FI_PROVIDER", "", "As for discovery.");

    /** The number changes with the ring's layout, so that different releases do not meet. */
    private static final String PREFIX = "jfabric-stream-1-";

    private final Ends ends;
    private final StreamSettings settings;
    private final @Nullable Path directory;
    private String name = "";
    private int farUser;
    private @Nullable UnixSocket listener;
    private @Nullable UnixSocket caller;

    ShmMeeting(Ends ends, StreamSettings settings, @Nullable Path directory) throws IOException {
        this.ends = ends;
        this.settings = settings;
        this.directory = directory;
        Optional<String> obstacle = Linux.obstacle();
        if (obstacle.isPresent()) {
            throw new IOException(obstacle.get());
        }
        Initialisers.SYSTEM.runLate();
        if (!PROVIDER.get(settings.inCode()).isEmpty()) {
            var _ = Fabric.require(settings.hints().provider("shm"));
        }
    }

    @Override
    public @Nullable RingMemory poll() throws IOException {
        if (name.isEmpty() && !findName()) {
            return null;
        }
        return listener == null ? call() : answer(listener);
    }

    private boolean findName() {
        if (directory != null) {
            farUser = Linux.userId();
            name = directory
                    .resolve(PREFIX + UUID.nameUUIDFromBytes(ends.fourTuple().getBytes(UTF_8)))
                    .toAbsolutePath()
                    .toString();
            return true;
        }
        TcpOwner near = TcpOwner.of(ends.local(), ends.remote()).orElse(null);
        TcpOwner far = TcpOwner.of(ends.remote(), ends.local()).orElse(null);
        if (near == null || far == null) {
            return false;
        }
        farUser = far.userId();
        name = "@" + PREFIX + Math.min(near.cookie(), far.cookie()) + "-" + Math.max(near.cookie(), far.cookie());
        return true;
    }

    private boolean isFarEnd(UnixSocket socket) {
        return socket.peer().userId() == farUser && !Linux.standsForUnknownUsers(farUser);
    }

    private @Nullable RingMemory call() throws IOException {
        UnixSocket connected;
        try {
            connected = UnixSocket.connect(name);
        } catch (OsException e) {
            listen(e);
            return null;
        }
        try (connected;
                Descriptor file = SharedMemory.create("jfabric-stream", RingMemory.SIZE)) {
            if (!isFarEnd(connected)) {
                throw new IOException("a user who does not own the other end has taken the meeting place");
            }
            return connected.send(new byte[1], file) ? map(file, 0) : null;
        }
    }

    private void listen(OsException ofConnect) throws IOException {
        if (ofConnect.errno() != OsException.ECONNREFUSED && ofConnect.errno() != OsException.ENOENT) {
            throw ofConnect;
        }
        if (directory != null && ofConnect.errno() == OsException.ECONNREFUSED) {
            Files.deleteIfExists(Path.of(name)); // which a process has left when it died
        }
        try {
            listener = UnixSocket.listen(name);
        } catch (OsException e) {
            if (e.errno() != OsException.EADDRINUSE) { // or else the other end was quicker, and the next poll calls it
                throw e;
            }
        }
    }

    private @Nullable RingMemory answer(UnixSocket listening) throws IOException {
        UnixSocket other = caller != null ? caller : listening.accept();
        caller = other;
        if (other == null) {
            return null;
        }
        boolean isTrusted = isFarEnd(other);
        UnixSocket.Received message = isTrusted ? other.receive(1) : null;
        if (isTrusted && message == null) {
            return null;
        }
        caller = null;
        try (other;
                Descriptor file = message == null ? null : message.file()) {
            return file == null || SharedMemory.sealedSize(file) != RingMemory.SIZE ? null : map(file, Ring.SIZE);
        }
    }

    private RingMemory map(Descriptor file, long inbound) throws IOException {
        Mapping mapping = RingMemory.withinBound(settings, () -> Mapping.shared(file, RingMemory.SIZE));
        MemorySegment both = mapping.segment();
        return new RingMemory(
                both.asSlice(inbound, Ring.SIZE), both.asSlice(Ring.SIZE - inbound, Ring.SIZE), null, () -> {
                    mapping.close();
                    RingMemory.giveBack();
                });
    }

    @Override
    public void close() throws IOException {
        if (caller != null) {
            caller.close();
        }
        if (listener != null) {
            listener.close();
            if (directory != null) {
                Files.deleteIfExists(Path.of(name));
            }
        }
    }
}
