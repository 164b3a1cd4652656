package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import java.time.Duration;

/** Calls one endpoint's peers. */
record Dialler(Network network, Greeting greeting, Duration patience) {
    /** The kernel's probes of a silent host within the time that it is given. */
    private static final int PROBES = 5;

    /** Room for all that a peer may send on credit, so that it can leave while this endpoint is busy. */
    static final int RECEIVE_BUFFER = 2 << 20;

    /** Makes a socket with which to call a peer, or throws an {@link OsException}. */
    ByteSocket openSocket(Address peer) {
        ByteSocket socket = network.open(peer);
        try {
            tune(socket);
            return socket;
        } catch (OsException | OutOfMemoryError e) {
            socket.close();
            throw e;
        }
    }

    void tune(ByteSocket socket) {
        socket.tune((int) Math.max(1, patience.toSeconds() / PROBES));
    }

    Failure silenceOf(Address peer) {
        return new Failure(
                Errno.ECONNRESET, "the host of " + peer + " has not answered for " + patience.toSeconds() + " s");
    }
}
