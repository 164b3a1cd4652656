package io.jfabric.net.tcp;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.core.Failures;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.socket.Greeting;
import io.jfabric.net.socket.SocketDevice;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.spi.Setting;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of the host's network interfaces, as a card. */
public final class TcpCard implements Card {
    private static final Setting<String> IFACE = Setting.text(
            "FI_EFA_IFACE",
            "all",
            "The cards to use, or for TCP the network interfaces or subnets, separated by commas.");

    private static final Setting<String> AUTH_KEY = Setting.text(
            "FI_EFA_AUTH_KEY",
            "",
            "A secret that the processes of a job share, which lets endpoints on TCP have names.");

    private static final Setting<Duration> TIMEOUT = Setting.time(
            "FI_EFA_SOFT_TIMEOUT",
            ChronoUnit.SECONDS,
            Duration.ofSeconds(30),
            Duration.ofSeconds(3),
            Duration.ofDays(1),
            "The time after which TCP gives up on a host that answers nothing.");

    private static final Setting<Optional<Boolean>> ENCRYPT = Setting.flagOrAuto(
            "FI_EFA_SOFT_ENCRYPT",
            "With auto, TCP encrypts the connections that leave the host. With on, it encrypts all. With off on both sides, none.");

    /** The settings that these cards read. */
    public static final List<Setting<?>> SETTINGS = List.of(IFACE, AUTH_KEY, ENCRYPT, TIMEOUT);

    private static final Pattern LOOPBACK_NAME = Pattern.compile("(?i)(.*[-.])?(localhost|loopback).*|[\\d.]+|.*:.*");
    private static final int MAX_PORT = 65535;

    private final InetAddress host;
    private final boolean listensEverywhere;
    private final Function<SocketLoop, TcpNetwork> networks;
    private final Attributes attributes;

    TcpCard(String name, InetAddress host, boolean listensEverywhere, Function<SocketLoop, TcpNetwork> networks) {
        this.listensEverywhere = listensEverywhere;
        this.networks = networks;
        this.host = host;
        attributes = Attributes.of(TcpAddresses.FORMAT, name, SocketDevice.MAX_PACKET)
                .with(Trait.RDMA_READ, Trait.RDMA_WRITE, Trait.CONNECTED)
                .withDataSize(Integer.BYTES)
                .withMaxRdmaSize(SocketDevice.MAX_RDMA)
                .withMediumLimit(SocketDevice.READ_THRESHOLD - 1)
                .withReadThreshold(SocketDevice.READ_THRESHOLD);
    }

    /** Returns the names that {@code FI_EFA_IFACE} lists, which are none for all. */
    public static List<String> interfaces(Map<String, String> settings) {
        return Stream.of(IFACE.get(settings).split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty() && !name.equalsIgnoreCase("all"))
                .toList();
    }

    /** Returns the cards that some hints or their settings name by interface, IP address or subnet; or says why there are none. */
    public static List<Card> find(Hints hints, List<String> absent) {
        List<String> listed = interfaces(hints.settings());
        List<String> names = listed.isEmpty() ? hints.domainName().stream().toList() : listed;
        if (names.isEmpty()) {
            return List.of(usual(hints));
        }
        List<Card> cards = names.stream()
                .flatMap(name -> Interfaces.find(name).stream())
                .distinct()
                .map(choice -> on(choice, false))
                .toList();
        if (cards.isEmpty()) {
            absent.add("no network interface with an address is named by " + String.join(" or ", names));
        }
        return cards;
    }

    /**
     * Returns the card for hints that name none: that of their source's node, or else loopback, unless they ask to reach
     * other hosts. If they then give only a port, clients may know this host by any of its addresses.
     */
    private static Card usual(Hints hints) {
        Card loopback = on(Interfaces.LOOPBACK, false);
        Optional<ServiceName> source = hints.source();
        if (source.isPresent() && !source.get().node().isEmpty()) {
            try {
                return on(
                        Interfaces.having(TcpAddresses.socketOf(loopback.resolve(source.get()))
                                .getAddress()),
                        false);
            } catch (FabricException toldWhenTheHintsAreMatched) {
                return loopback;
            }
        }
        boolean forOtherHosts = hints.needed().contains(Capability.REMOTE_COMM)
                || hints.preferred().contains(Capability.REMOTE_COMM);
        return forOtherHosts ? on(Interfaces.outward(), source.isPresent()) : loopback;
    }

    private static Card on(Interfaces.Choice choice, boolean listensEverywhere) {
        return new TcpCard(choice.name(), choice.address(), listensEverywhere, LinuxNetwork::new);
    }

    @Override
    public Attributes attributes() {
        return attributes;
    }

    @Override
    public Address resolve(ServiceName name) {
        if (!name.service().matches("\\d{1,5}") || Integer.parseInt(name.service()) > MAX_PORT) {
            throw new FabricException(Errno.EINVAL, "the service '" + name.service() + "' is not a port; 0 takes any");
        }
        try {
            InetAddress node = name.node().isEmpty() ? host : InetAddress.getAllByName(name.node())[0];
            if (node.isAnyLocalAddress()) {
                throw new FabricException(
                        Errno.EINVAL,
                        "the node must be the address at which peers reach this host, not " + name.node());
            }
            if (node instanceof Inet6Address && node.isLinkLocalAddress()) {
                throw new FabricException(
                        Errno.EINVAL,
                        "the node " + name.node() + " is link-local, which an address of efa-soft cannot express");
            }
            return TcpAddresses.of(node, Integer.parseInt(name.service()), TcpAddresses.NAMED, new byte[0]);
        } catch (UnknownHostException e) {
            throw new FabricException(Errno.EINVAL, "there is no host named '" + name.node() + "'", e);
        }
    }

    @Override
    public Optional<String> whyUnreachable(Hints hints) {
        String node = hints.source().map(ServiceName::node).orElse("");
        if (!node.isEmpty()) {
            InetAddress meant =
                    TcpAddresses.socketOf(resolve(hints.source().orElseThrow())).getAddress();
            return meant.isLoopbackAddress() && !LOOPBACK_NAME.matcher(node).matches()
                    ? Optional.of("the name '" + node + "' means " + meant.getHostAddress()
                            + " here; see /etc/hosts, or give an IP address")
                    : Optional.empty();
        }
        return !host.isLoopbackAddress() && Interfaces.isDown(attributes.domainName())
                ? Optional.of("the interface " + attributes.domainName() + " is down")
                : Optional.empty();
    }

    @Override
    public void checkAddress(Address address) {
        Identity.check(address);
    }

    @Override
    public Context openContext(Info info) {
        return setup -> open((BuiltinSetup) setup);
    }

    private Device open(BuiltinSetup setup) {
        String jobKey = AUTH_KEY.get(setup.settings());
        Duration patience = TIMEOUT.get(setup.settings());
        Optional<Boolean> encryption = ENCRYPT.get(setup.settings());
        Address wanted = setup.address().orElse(null);
        InetSocketAddress place = wanted == null
                ? new InetSocketAddress(host, 0)
                : TcpAddresses.socketOf(Identity.fromBytes(wanted.identity()));
        if (wanted != null && place.getPort() != 0 && wanted.secret().length == 0 && jobKey.isEmpty()) {
            throw new FabricException(
                    Errno.EACCES,
                    "an endpoint with a known port has no secret; set FI_EFA_AUTH_KEY here and at its peers");
        }
        TcpNetwork network = networks.apply(setup.socketLoop());
        ByteSocket.Inet listener = network.open(place.getAddress());
        try {
            InetAddress any = InetAddress.ofLiteral(place.getAddress() instanceof Inet6Address ? "::" : "0.0.0.0");
            int port = listener.listen(listensEverywhere ? new InetSocketAddress(any, place.getPort()) : place);
            Address address = wanted != null && place.getPort() != 0
                    ? wanted
                    : TcpAddresses.of(
                            place.getAddress(),
                            port,
                            Identity.randomConnectionId(),
                            Linux.randomBytes(TcpAddresses.SECRET_BYTES));

            return new SocketDevice(
                    network,
                    listener,
                    address,
                    new Greeting(address, TcpAddresses.sharedKeys(jobKey), encryption),
                    patience,
                    setup.waker());
        } catch (OsException e) {
            listener.close();
            throw Failures.cannot("listen on " + place.getAddress().getHostAddress() + " port " + place.getPort(), e);
        }
    }
}
