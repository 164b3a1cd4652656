package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.Twin;
import io.jfabric.fabtests.soak.LinkSoak;
import io.jfabric.fabtests.soak.Supervisor;
import io.jfabric.fabtests.soak.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Mixed checked traffic among processes that are killed, paused and restarted. */
final class SoakCommand extends Subcommand implements Callable<Integer> {
    private static final String WORKER = "--worker";

    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Option(names = "--seconds", paramLabel = "N", description = "How long to run; 60 by default.")
    int seconds = 60;

    @Option(names = "--seed", paramLabel = "N", description = "Decides the traffic, and who is killed or paused when.")
    long seed = 1;

    @Option(
            names = "--link",
            arity = "2",
            paramLabel = "ADDRESS",
            description =
                    "This host's IP address and another's, where the same command runs with the two swapped. Tests a link that breaks; on TCP, needs FI_EFA_AUTH_KEY.")
    List<String> link = new ArrayList<>();

    @Option(names = "--port", paramLabel = "N", description = "With --link: the port of both sides; 3000 by default.")
    String port = "3000";

    @Option(names = WORKER, hidden = true)
    int worker = -1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandLine line = line();
        if (seconds < 1) {
            throw new ParameterException(line, "--seconds must be at least 1");
        }
        if (link.size() > 2) {
            throw new ParameterException(line, "--link may be given only once");
        }
        if (!link.isEmpty()) {
            soakLink(line.getOut());
            return CommandLine.ExitCode.OK;
        }
        Info info = Fabric.require(provider.hints()
                .need(
                        Capability.MSG,
                        Capability.TAGGED,
                        Capability.RMA,
                        Capability.ATOMIC,
                        Capability.DIRECTED_RECV,
                        Capability.MULTI_RECV,
                        Capability.FENCE,
                        Capability.SOURCE));
        if (worker >= 0) {
            Worker.run(
                    info, worker, seed, new BufferedReader(new InputStreamReader(System.in, US_ASCII)), line.getOut());
        } else {
            List<String> command = Twin.command();
            command.addAll(List.of(
                    "soak",
                    "-p",
                    info.providerName(),
                    "-f",
                    info.fabricName(),
                    "-d",
                    info.domainName(),
                    "--seed=" + seed,
                    WORKER));
            new Supervisor(command, seed, line.getOut()).run(Duration.ofSeconds(seconds));
        }
        return CommandLine.ExitCode.OK;
    }

    private void soakLink(PrintWriter out) throws InterruptedException {
        Hints hints = provider.hints().need(Capability.TAGGED, Capability.REMOTE_COMM);
        Info best = Fabric.require(hints);
        boolean hasNames = best.nic().isEmpty();
        try (Domain domain =
                Domain.open(hasNames ? Fabric.require(hints.source(new ServiceName(link.getFirst(), port))) : best)) {
            LinkSoak soak = new LinkSoak(
                    domain,
                    own -> hasNames ? domain.resolve(new ServiceName(link.getLast(), port)) : exchange(own),
                    seed);
            out.println(soak.run(Duration.ofSeconds(seconds)));
        }
    }

    /** An endpoint on a card has no name, so the two sides meet over TCP first. */
    private Address exchange(Address own) {
        try (ControlChannel channel = link.getFirst().compareTo(link.getLast()) < 0
                ? ControlChannel.serve(link.getFirst(), Integer.parseInt(port))
                : ControlChannel.connect(link.getLast(), Integer.parseInt(port))) {
            return Address.parse(channel.exchange(own.toText()));
        }
    }
}
