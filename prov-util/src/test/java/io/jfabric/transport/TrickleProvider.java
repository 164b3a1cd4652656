package io.jfabric.transport;

import io.jfabric.Address;
import io.jfabric.Hints;
import io.jfabric.Info;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.ByteChannel;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Joins the endpoints of one process with {@link TricklePipe}s. */
public final class TrickleProvider extends TransportProvider {
    static final Hints HINTS = Hints.rdm().provider("trickle");

    private static final Map<Address, Transport.Listener> LISTENERS = new ConcurrentHashMap<>();

    /** The channel that has been opened last. */
    static volatile TricklePipe last;

    public TrickleProvider() {
        super("trickle");
    }

    static TricklePipe connect(Transport.Listener from, Address to) throws IOException {
        Transport.Listener target = LISTENERS.get(to);
        if (target == null) {
            throw new ConnectException("nobody listens there");
        }
        TricklePipe near = new TricklePipe(from, target);
        target.accepted(near.far);
        last = near;
        return near;
    }

    @Override
    protected Transport openTransport(Info info, Transport.Listener listener) {
        Address address = Address.of(
                name(),
                UUID.randomUUID().toString().getBytes(java.nio.charset.StandardCharsets.UTF_8),
                new byte[0],
                "open sesame".getBytes(java.nio.charset.StandardCharsets.UTF_8));
        LISTENERS.put(address, listener);
        return new Transport() {
            @Override
            public Address address() {
                return address;
            }

            @Override
            public ByteChannel connect(Address peer) throws IOException {
                return TrickleProvider.connect(listener, peer);
            }

            @Override
            public void poll() {}

            @Override
            public void close() {
                LISTENERS.remove(address);
            }
        };
    }
}
