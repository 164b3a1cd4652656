package io.jfabric.shm.socket;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.core.Failures;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.UnixSocket;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The listening socket that gives an endpoint its name. The kernel frees the name when the endpoint goes. */
final class Listener implements AutoCloseable {
    final UnixSocket socket;

    private final @Nullable Path file;

    Listener(Address address, @Nullable Path directory) {
        String name = ShmAddresses.socketName(address, directory);
        file = directory == null ? null : Path.of(name);
        try {
            socket = directory == null ? UnixSocket.listen(name) : listenInDirectory(directory, name);
        } catch (OsException e) {
            if (e.errno() == OsException.EADDRINUSE) {
                throw new FabricException(Errno.EADDRINUSE, "another endpoint has the address " + address, e);
            }
            throw Failures.cannot("listen on " + name, e);
        }
    }

    /** A socket's file outlives a killed owner. The lock lets one claimant, not two, find it dead and replace it. */
    private static UnixSocket listenInDirectory(Path directory, String name) {
        return Descriptor.whileLocking(directory, () -> {
            try {
                UnixSocket.connect(name).close();
            } catch (OsException e) {
                if (e.errno() == OsException.ECONNREFUSED) {
                    deleteSocket(Path.of(name));
                }
            }
            return UnixSocket.listen(name);
        });
    }

    private static void deleteSocket(Path path) {
        try {
            if (!Files.isRegularFile(path) && !Files.isDirectory(path)) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            new Log("io.jfabric.shm").log(Level.DEBUG, "cannot delete " + path, e);
        }
    }

    @Override
    public void close() {
        if (file != null) {
            deleteSocket(file); // while we still listen, so the file cannot be a successor's
        }
        socket.close();
    }
}
