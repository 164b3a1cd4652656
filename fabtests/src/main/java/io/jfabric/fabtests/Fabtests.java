package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.jfabric.FabricException;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.measure.TestKind;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point. It exits with 0 for success, 2 for a wrong command line, and otherwise 1. */
@Command(
        name = "fabtests",
        description = "Tests and times jfabric's providers.",
        synopsisSubcommandLabel = "TEST",
        versionProvider = Fabtests.Version.class)
public final class Fabtests {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            try (InputStream text = requireNonNull(Fabtests.class.getResourceAsStream("version.txt"))) {
                return new String[] {"jfabric " + new String(text.readAllBytes(), US_ASCII).strip()};
            }
        }
    }

    private Fabtests() {}

    /** Runs a command line, and exits. */
    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        CommandLine line = new CommandLine(new Fabtests());
        add(line, "info", "Lists the providers that match.", "-p shm -v", new InfoCommand());
        add(
                line,
                "doctor",
                "Checks this host, and gives the remedy for each finding.",
                "--format json",
                new DoctorCommand());
        add(
                line,
                "status",
                "Shows the endpoints, peers, streams and pending operations of running JVMs.",
                "12345",
                new StatusCommand());
        add(
                line,
                "trace",
                "Merges flight recordings into a timeline, and says which rank the others waited for.",
                "recordings/*.jfr",
                new TraceCommand());
        add(line, "rdm", "Sends one message from the client to the server.", "--pair", new RdmCommand());
        for (TestKind kind : TestKind.values()) {
            add(line, kind.command(), kind.description(), kind.example() + " --pair", new TestCommand(kind));
        }
        add(
                line,
                "pingpong",
                "Plays against libfabric's fi_pingpong, or itself.",
                "-p shm -m tagged -c  # and in another shell, the same with 127.0.0.1",
                new PingPongCommand());
        add(line, "run", "Starts the ranks of a job on this host.", "-n 4 -- java -cp app.jar Main", new RunCommand());
        requireNonNull(line.getSubcommands().get("run")).setStopAtPositional(true);
        add(
                line,
                "multinode",
                "Checks the ranks of a job, under its launcher.",
                "-v  # as each rank, such as after mpiexec -n 4",
                new MultinodeCommand());
        add(
                line,
                "soak",
                "Checks mixed traffic while peers are killed and paused.",
                "-p shm --seconds 20",
                new SoakCommand());
        add(
                line,
                "conformance",
                "Holds a provider to the contract.",
                "-p shm M1 T2",
                new ConformanceCommand(List.of()));
        for (FunctionalCheck check : FunctionalCheck.values()) {
            add(line, check.command(), check.description(), "-p shm", new ConformanceCommand(check.rules()));
        }
        add(
                line,
                "completion",
                "Prints a completion script for bash and zsh.",
                "> ~/.fabtests.sh && source ~/.fabtests.sh",
                new CompletionCommand());
        return line.setCaseInsensitiveEnumValuesAllowed(true)
                .setSubcommandsCaseInsensitive(true)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((e, _) -> wrongUsage(e))
                .setExecutionExceptionHandler((e, failed, _) -> failure(e, failed));
    }

    private static void add(CommandLine parent, String name, String description, String example, Object command) {
        CommandLine child = new CommandLine(command);
        child.getCommandSpec()
                .usageMessage()
                .description(description)
                .footerHeading("%nExample:%n")
                .footer("  fabtests " + name + " " + example)
                .sortOptions(false);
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
