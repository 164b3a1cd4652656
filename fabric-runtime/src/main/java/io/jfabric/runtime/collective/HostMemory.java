package io.jfabric.runtime.collective;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Linux;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.os.UnixSocket;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Values;

/** Memory that all ranks of a communicator map. The first makes it, and hands it to the others through a Unix socket. */
final class HostMemory {
    private HostMemory() {}

    /** Maps so many zeroed bytes. All ranks call this, and the barriers see to it that no socket call has to wait. */
    static Mapping map(Communicator ranks, long byteSize) {
        long[] name = {Linux.randomLong()};
        try (UnixSocket listener = ranks.rank() == 0 ? UnixSocket.listen(nameOf(name[0])) : null) {
            ranks.broadcast(Values.of(name), 0);
            return listener == null ? take(ranks, nameOf(name[0]), byteSize) : give(ranks, listener, byteSize);
        } catch (OsException e) {
            throw new FabricException(
                    Errno.ENOMEM, "cannot share " + byteSize + " bytes among the ranks: " + e.getMessage(), e);
        }
    }

    private static String nameOf(long number) {
        return "@jfabric-window-" + Long.toHexString(number);
    }

    private static Mapping give(Communicator ranks, UnixSocket listener, long byteSize) {
        Mapping.checkRoom(byteSize);
        try (Descriptor file = SharedMemory.create("jfabric-window", byteSize)) {
            ranks.barrier();
            for (UnixSocket next; (next = listener.accept()) != null; ) {
                try (UnixSocket caller = next) {
                    boolean _ = caller.peer().userId() == Linux.userId() && caller.send(new byte[1], file);
                }
            }
            ranks.barrier();
            return Mapping.shared(file, byteSize);
        }
    }

    private static Mapping take(Communicator ranks, String name, long byteSize) {
        try (UnixSocket socket = UnixSocket.connect(name)) {
            ranks.barrier();
            ranks.barrier();
            UnixSocket.Received received = socket.receive(1);
            try (Descriptor file = received == null ? null : received.file()) {
                if (file == null) {
                    throw new FabricException(
                            Errno.EACCES,
                            "the ranks of a shared window must be of one user, and have a descriptor to spare");
                }
                return Mapping.shared(file, byteSize);
            }
        }
    }
}
