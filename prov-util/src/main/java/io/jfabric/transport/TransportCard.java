package io.jfabric.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.socket.Greeting;
import io.jfabric.net.socket.SocketDevice;
import io.jfabric.os.noise.Handshake;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A provider's transports, as a card. Its devices have no RDMA, so no channel ever sees a program's own memory. */
record TransportCard(TransportProvider provider) implements Card {
    /** How long closing waits for the channels to take the last injects. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    @Override
    public Attributes attributes() {
        Attributes card = Attributes.of(provider.name(), provider.name(), SocketDevice.MAX_PACKET)
                .with(Trait.ORDERED, Trait.CONNECTED);
        return provider.reachesOtherHosts() ? card : card.with(Trait.LOCAL_ONLY);
    }

    @Override
    public Address resolve(ServiceName name) {
        throw new FabricException(
                Errno.ENOSYS, provider.name() + " has no service names; pass the endpoint's address instead");
    }

    @Override
    public Context openContext(Info info) {
        return setup -> open(info, (BuiltinSetup) setup);
    }

    private Device open(Info info, BuiltinSetup setup) {
        if (setup.address().isPresent()) {
            throw new FabricException(Errno.ENOSYS, provider.name() + " chooses the addresses of its endpoints itself");
        }
        ChannelNetwork network = new ChannelNetwork(setup.socketLoop(), setup.waker());
        try {
            Address address = network.start(provider.openTransport(info, network));
            Greeting greeting = new Greeting(address, this::keyOf, Optional.of(provider.reachesOtherHosts()));
            return new SocketDevice(network, network.listener, address, greeting, LINGER, setup.waker());
        } catch (IOException e) {
            throw new FabricException(Errno.EOTHER, "cannot open an endpoint of " + provider.name() + ": " + e, e);
        } catch (RuntimeException e) {
            network.close();
            throw e;
        }
    }

    /** An endpoint that has no secret is open to all, under a key that anyone can work out. */
    private byte @Nullable [] keyOf(Address listener) {
        return listener.secret().length > 0
                ? null
                : Handshake.deriveKey(provider.name().getBytes(UTF_8), listener.identity());
    }
}
