package io.jfabric.fabtests;

import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.Partner;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say how the two sides of a test find each other. */
final class ControlOptions {
    private static final String DEFAULT_PORT = "3000";
    private static final int MAX_PORT = 65535;

    @Parameters(
            arity = "0..1",
            paramLabel = "HOST",
            description = "The server to connect to. Without it, be the server.")
    @Nullable
    String host;

    @Option(names = "--pair", description = "Start both sides on this host, as two processes.")
    boolean pair;

    @Option(
            names = "-b",
            arity = "0..1",
            paramLabel = "PORT",
            preprocessor = AttachedPort.class,
            fallbackValue = DEFAULT_PORT,
            description = "The TCP port on which the sides meet (default: " + DEFAULT_PORT + ").")
    void meetOn(int value) {
        port = value;
    }

    @Option(
            names = "-E",
            arity = "0..1",
            paramLabel = "PORT",
            preprocessor = AttachedPort.class,
            fallbackValue = DEFAULT_PORT,
            description = "The same. With libfabric's own fabtests, the sides then synchronise over the fabric.")
    void meetOnlyOn(int value) {
        port = value;
        inBand = true;
    }

    boolean inBand;
    private @Nullable Integer port;

    @Option(
            names = "-s",
            paramLabel = "ADDRESS",
            description = "Where the server listens (default: loopback, except on a card).")
    @Nullable
    String givenAddress;

    private boolean listensOnAll;

    /** Makes this the second process of a pair, whose first listens on this port. */
    @Option(names = Partner.OPTION, hidden = true)
    @Nullable
    Integer partnerPort;

    /** Keeps a bare {@code -b} from taking the host that follows it as its port. */
    static final class AttachedPort implements picocli.CommandLine.IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's choice
        public boolean preprocess(
                java.util.Stack<String> rest,
                picocli.CommandLine.Model.CommandSpec command,
                picocli.CommandLine.Model.ArgSpec option,
                Map<String, Object> info) {
            if (" ".equals(info.get("separator"))
                    && (rest.isEmpty() || !rest.peek().matches("\\d+"))) {
                rest.push(DEFAULT_PORT);
            }
            return false;
        }
    }

    void check() {
        if (pair && host != null) {
            throw new IllegalArgumentException("--pair runs both sides on this host, so it takes no HOST");
        }
        if (port != null && (port < 1 || port > MAX_PORT)) {
            throw new IllegalArgumentException("the port must be from 1 to " + MAX_PORT + ", not " + port);
        }
    }

    /** A card is for use between hosts, so by default its server can be reached from others. */
    void listenOnAllIf(boolean hasCard) {
        listensOnAll = hasCard;
    }

    /** Tells whether the other side is another command's process, which may be libfabric's. */
    boolean meetsStranger() {
        return !pair;
    }

    /** Meets the other side; for a pair, it is started with {@code arguments}. */
    ControlChannel meet(List<String> arguments) {
        String listenAddress = givenAddress != null ? givenAddress : listensOnAll && !pair ? "0.0.0.0" : "127.0.0.1";
        if (partnerPort != null) {
            return ControlChannel.connect(listenAddress, partnerPort);
        }
        if (pair) {
            return ControlChannel.pair(listenAddress, port == null ? 0 : port, arguments);
        }
        int meetingPort = port == null ? Integer.parseInt(DEFAULT_PORT) : port;
        return host == null
                ? ControlChannel.serve(listenAddress, meetingPort)
                : ControlChannel.connect(host, meetingPort);
    }
}
