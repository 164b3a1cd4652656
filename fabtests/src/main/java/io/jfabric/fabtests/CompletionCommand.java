package io.jfabric.fabtests;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints the script that makes a shell complete tests and options. */
@Command
final class CompletionCommand implements Runnable {
    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public void run() {
        var line = requireNonNull(spec).commandLine();
        line.getOut().append(AutoComplete.bash("fabtests", line.getParent())).flush();
    }
}
