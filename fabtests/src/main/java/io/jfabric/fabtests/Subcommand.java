package io.jfabric.fabtests;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** One of the tests, as the command line knows it. */
@Command
abstract class Subcommand {
    @Spec
    @Nullable
    CommandSpec spec;

    final CommandLine line() {
        return requireNonNull(spec).commandLine();
    }
}
