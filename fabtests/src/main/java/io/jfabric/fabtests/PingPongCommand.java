package io.jfabric.fabtests;

import io.jfabric.Capability;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Threading;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.measure.Dialect;
import io.jfabric.fabtests.measure.FabtestsPairing;
import io.jfabric.fabtests.measure.PingPongPairing;
import io.jfabric.fabtests.measure.Plan;
import io.jfabric.fabtests.report.Format;
import io.jfabric.fabtests.report.Report;
import io.jfabric.spi.Setting;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The counterpart of {@code fi_pingpong}, with its flags. */
final class PingPongCommand extends Subcommand implements Runnable {
    private static final int PORT = 47592;

    enum Type {
        RDM
    }

    enum Family {
        MSG,
        TAGGED
    }

    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Parameters(
            arity = "0..1",
            paramLabel = "HOST",
            description = "The server to connect to. Without it, be the server.")
    @Nullable
    String host;

    @Option(names = "-e", paramLabel = "TYPE", description = "The type of endpoint, which must be rdm.")
    Type type = Type.RDM;

    @Option(names = "-m", paramLabel = "MODE", description = "msg (the default) or tagged.")
    Family family = Family.MSG;

    @Option(names = "-S", paramLabel = "SIZE", description = "One size, or all.")
    @Nullable
    String size;

    @Option(names = "-I", paramLabel = "N", description = "Round trips at each size (default: 10).")
    int iterations = 10;

    @Option(names = "-c", description = "Check every byte.")
    boolean checks;

    @Option(names = "-B", paramLabel = "PORT", description = "The server's port (default: " + PORT + ").")
    int serverPort = PORT;

    @Option(
            names = "-P",
            paramLabel = "PORT",
            description = "The port to which the client connects (default: " + PORT + ").")
    int clientPort = PORT;

    @Option(
            names = "-s",
            paramLabel = "ADDRESS",
            description = "Where the server listens (default: loopback, except on a card).")
    @Nullable
    String listenAddress;

    @Override
    public void run() {
        var line = line();
        List<Long> sizes;
        try {
            sizes = sizes();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(line, e.getMessage(), e);
        }
        Hints hints = provider.hints()
                .threading(Threading.DOMAIN)
                .need(family == Family.MSG ? Capability.MSG : Capability.TAGGED, Capability.DIRECTED_RECV);
        Info info = Fabric.require(hints);
        Plan plan = Plan.ofPingPong(Dialect.FI_PINGPONG, family == Family.TAGGED, sizes, iterations, checks);
        String address = Objects.requireNonNullElse(listenAddress, info.nic().isPresent() ? "0.0.0.0" : "127.0.0.1");
        try (ControlChannel channel = host == null
                        ? ControlChannel.serve(address, serverPort)
                        : ControlChannel.connect(host, clientPort);
                PingPongPairing pairing = new PingPongPairing(plan, channel);
                Report report = new Report(line.getOut(), line.getErr(), Format.TABLE, sizes.size())) {
            pairing.run(provider.facing(channel, info, hints), report);
        }
    }

    private List<Long> sizes() {
        if (iterations < 1
                || Math.min(serverPort, clientPort) < 1
                || Math.max(serverPort, clientPort) > Character.MAX_VALUE) {
            throw new IllegalArgumentException("-I must be at least 1, and a port from 1 to 65535");
        }
        if (size == null) {
            return FabtestsPairing.USUAL_SIZES;
        }
        if (size.strip().equalsIgnoreCase("all")) {
            return Sizes.parse(size).stream()
                    .filter(each -> each <= PingPongPairing.MAX_SIZE)
                    .toList();
        }
        if (Setting.parseSize(size) > PingPongPairing.MAX_SIZE) {
            throw new IllegalArgumentException("-S must be at most " + PingPongPairing.MAX_SIZE);
        }
        return List.of(Setting.parseSize(size));
    }
}
