package io.jfabric.transport;

import io.jfabric.Capability;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.net.DeviceProvider;
import io.jfabric.net.device.Card;
import java.io.IOException;
import java.util.List;

/**
 * A provider that needs nothing but a {@link Transport} for each endpoint. Name the subclass in
 * {@code META-INF/services/io.jfabric.spi.Provider}, and in its module's {@code provides} clause.
 *
 * <p>The provider offers messages, tagged messages, reads, writes and atomics, at every level of
 * threading and progress. Its one fabric and its one domain have the provider's name. Its endpoints get their addresses
 * from their transports, so it refuses service names and fixed addresses.
 */
public abstract class TransportProvider extends DeviceProvider {

    /**
     * Makes a provider.
     *
     * @param name lower-case letters, digits and hyphens, starting with a letter
     * @throws IllegalArgumentException if the name cannot be the format of an address
     */
    protected TransportProvider(String name) {
        super(name);
    }

    /**
     * Opens the transport of an endpoint that is being enabled.
     *
     * @param info describes the endpoint's domain, and holds the values of the settings
     * @param listener gets the transport's events
     * @throws IOException to make enabling the endpoint fail with a {@link FabricException}
     */
    protected abstract Transport openTransport(Info info, Transport.Listener listener) throws IOException;

    /** Tells whether the transports reach other hosts ({@link Capability#REMOTE_COMM}), in which case their bytes are encrypted. By default they do not. */
    protected boolean reachesOtherHosts() {
        return false;
    }

    @Override
    protected final List<Card> cards(Hints hints, List<String> absent) {
        return List.of(new TransportCard(this));
    }
}
