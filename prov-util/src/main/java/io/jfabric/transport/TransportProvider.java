package io.jfabric.transport;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.core.CreditAccount;
import io.jfabric.provider.channel.ChannelDomain;
import io.jfabric.spi.Provider;
import io.jfabric.spi.Setting;
import java.io.IOException;
import java.util.List;

/**
 * A provider that needs nothing but a {@link Transport} for each endpoint. Name the subclass in
 * {@code META-INF/services/io.jfabric.spi.Provider}, and in its module's {@code provides} clause.
 *
 * <p>The provider offers messages, tagged messages, reads, writes and atomics, on host memory, at every level of
 * threading and progress. Its one fabric and its one domain have the provider's name. Its endpoints get their addresses
 * from their transports, so it refuses service names and fixed addresses.
 */
public abstract class TransportProvider implements Provider {
    private final String name;

    /**
     * Makes a provider.
     *
     * @param name lower-case letters, digits and hyphens, starting with a letter
     * @throws IllegalArgumentException if the name cannot be the format of an address
     */
    protected TransportProvider(String name) {
        this.name = Address.of(name, new byte[1]).format();
    }

    /**
     * Opens the transport of an endpoint that is being enabled.
     *
     * @param info describes the endpoint's domain, and holds the values of the settings
     * @param listener gets the transport's events
     * @throws IOException to make enabling the endpoint fail with a {@link FabricException}
     */
    protected abstract Transport openTransport(Info info, Transport.Listener listener) throws IOException;

    /** Tells whether the transports reach other hosts ({@link Capability#REMOTE_COMM}). By default they do not. */
    protected boolean reachesOtherHosts() {
        return false;
    }

    @Override
    public final String name() {
        return name;
    }

    /** Returns -2, so that a program which names no provider prefers the built-in ones. */
    @Override
    public int rank() {
        return -2;
    }

    /** Returns the settings that the toolkit reads. To add your own, return them together with these. */
    @Override
    public List<Setting<?>> settings() {
        return List.of(CreditAccount.CAP);
    }

    /** Matches the hints. If your hardware may be missing, override this to throw a {@link FabricException} first. */
    @Override
    public List<Info> getInfo(Hints hints) {
        return List.of(ChannelDomain.match(this, reachesOtherHosts(), hints));
    }

    @Override
    public final Domain open(Info info) {
        return ChannelDomain.open(info, listener -> openTransport(info, listener));
    }
}
