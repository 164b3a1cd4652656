package io.jfabric.fabtests;

import io.jfabric.Hints;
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
}
