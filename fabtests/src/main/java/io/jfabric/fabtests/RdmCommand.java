package io.jfabric.fabtests;

import static java.util.Objects.requireNonNull;

import io.jfabric.Capability;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.measure.UpstreamSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** One side of the simplest test, in which the client sends one message. */
@Command
final class RdmCommand implements Runnable {
    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Mixin
    ControlOptions control = new ControlOptions();

    @Override
    public void run() {
        var line = requireNonNull(spec).commandLine();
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
                UpstreamSession session =
                        new UpstreamSession(provider.facing(channel, info, hints), channel, false, control.inBand)) {
            line.getOut().println(session.greet());
        }
    }
}
