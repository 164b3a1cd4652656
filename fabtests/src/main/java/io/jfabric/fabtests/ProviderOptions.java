package io.jfabric.fabtests;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.ServiceName;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.spi.Setting;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose a provider. */
final class ProviderOptions {
    @Option(
            names = {"-p", "--provider"},
            paramLabel = "NAME",
            description = "The provider, such as shm.")
    @Nullable
    String provider;

    @Option(
            names = {"-f", "--fabric"},
            paramLabel = "NAME",
            description = "The fabric.")
    @Nullable
    String fabric;

    @Option(
            names = {"-d", "--domain"},
            paramLabel = "NAME",
            description = "The domain.")
    @Nullable
    String domain;

    Hints hints() {
        Hints hints = Hints.rdm();
        hints = provider == null ? hints : hints.provider(provider);
        hints = fabric == null ? hints : hints.fabric(fabric);
        return domain == null ? hints : hints.domain(domain);
    }

    /**
     * Unless the user has chosen its interface, efa-soft listens where the other side has found this one.
     */
    Info facing(ControlChannel channel, Info info, Hints hints) {
        boolean chosen = domain != null
                || !Setting.text("FI_EFA_IFACE", "all", "")
                        .get(hints.settings())
                        .equalsIgnoreCase("all");
        return info.fabricName().equals("efa-soft") && !chosen
                ? Fabric.require(
                        hints.source(new ServiceName(channel.localAddress().getHostAddress(), "0")))
                : info;
    }
}
