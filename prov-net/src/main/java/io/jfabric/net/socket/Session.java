package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.net.device.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * One session with a peer, and its connections. This side's requests take the first. The session ends with any of them.
 * Each side numbers its sessions, so that a connection which is left from an earlier one is never taken for part of it.
 *
 * <p>If both sides have dialled at once there are two, and each would carry the other's bare acknowledgements, which
 * nearly doubles the cost of a round trip. So the side with the greater identity moves to its peer's connection, once
 * all that it has sent on its own has been confirmed.
 */
final class Session implements Path {
    final List<SocketConnection> connections = new ArrayList<>(1);
    final int session;

    /** The number that the peer gives this path, once a greeting or a welcome has brought it; until then 0. */
    int peersSession;

    /** Whether this side has yet to move. */
    boolean moving;

    /** Whether the session has ended. */
    boolean over;

    /** Whether the peer's address may not lead to it, so that it cannot be asked whether it is still there. */
    boolean isIndirect;

    private final Address address;

    Session(Address address, int session) {
        this.session = session;
        this.address = address;
    }

    /** Tells whether a call from the peer can be part of this path. If not, the peer has started afresh. */
    boolean includes(int callersSession) {
        return (peersSession == 0 || peersSession == callersSession)
                && connections.stream().allMatch(SocketConnection::isDialled);
    }

    /** Tells whether a promised packet that has been given back as sent has not been taken, as far as is known. */
    boolean hasUntakenPromises() {
        return connections.stream().anyMatch(connection -> connection.writer.promises.hasUntaken());
    }

    @Override
    public Address address() {
        return address;
    }
}
