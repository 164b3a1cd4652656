package io.jfabric.fabtests;

import io.jfabric.Capability;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.measure.Dialect;
import io.jfabric.fabtests.measure.FabtestsPairing;
import io.jfabric.fabtests.measure.Plan;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/** One side of the simplest test, in which the client sends one message. */
final class RdmCommand extends Subcommand implements Runnable {
    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Mixin
    ControlOptions control = new ControlOptions();

    @Override
    public void run() {
        var line = line();
        try {
            control.check();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(line, e.getMessage(), e);
        }
        Hints hints = provider.hints().need(Capability.MSG, Capability.DIRECTED_RECV);
        Info info = Fabric.require(hints);
        control.listenOnAllIf(info.nic().isPresent());
        try (ControlChannel channel =
                        control.meet(line.getParent().getParseResult().originalArgs());
                FabtestsPairing pairing = new FabtestsPairing(
                        Plan.ofPingPong(Dialect.FABTESTS, false, List.of(0L), 1, false), channel, control.inBand)) {
            boolean _ = pairing.meet(provider.facing(channel, info, hints));
            line.getOut().println(pairing.greet());
        }
    }
}
