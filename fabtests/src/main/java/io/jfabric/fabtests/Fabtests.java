package io.jfabric.fabtests;

import io.jfabric.FabricException;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.measure.TestKind;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. It exits with 0 for success, 2 for a wrong command line, and otherwise 1. */
@Command(name = "fabtests", description = "Tests and times jfabric's providers.", synopsisSubcommandLabel = "TEST")
public final class Fabtests {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Fabtests() {}

    /** Runs a command line, and exits. */
    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Fabtests());
        add(line, "info", "Lists the providers that match.", new InfoCommand());
        for (TestKind kind : TestKind.values()) {
            add(line, kind.command(), kind.description(), new TestCommand(kind));
        }
        add(line, "pingpong", "Plays against libfabric's fi_pingpong, or itself.", new PingPongCommand());
        add(line, "multinode", "Checks the ranks of a job, under its launcher.", new MultinodeCommand());
        add(line, "soak", "Checks mixed traffic while peers are killed and paused.", new SoakCommand());
        add(line, "conformance", "Holds a provider to the contract.", new ConformanceCommand());
        return line.setCaseInsensitiveEnumValuesAllowed(true)
                .setSubcommandsCaseInsensitive(true)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, _) -> wrongUsage(e))
                .setExecutionExceptionHandler((e, failed, _) -> failure(e, failed));
    }

    private static void add(CommandLine parent, String name, String description, Object command) {
        CommandLine child = new CommandLine(command);
        child.getCommandSpec().usageMessage().description(description).sortOptions(false);
        parent.addSubcommand(name, child, "fi_" + name);
    }

    private static int wrongUsage(ParameterException e) {
        CommandLine line = e.getCommandLine();
        line.getErr().println("fabtests: " + e.getMessage());
        line.getErr().println("See '" + line.getCommandSpec().qualifiedName() + " --help'.");
        return CommandLine.ExitCode.USAGE;
    }

    private static int failure(Exception e, CommandLine line) {
        boolean explained = e instanceof FabricException || e instanceof TestFailure;
        line.getErr().println("fabtests: " + (explained ? e.getMessage() : e.toString()));
        return CommandLine.ExitCode.SOFTWARE;
    }
}
