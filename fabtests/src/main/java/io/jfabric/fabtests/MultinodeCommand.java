package io.jfabric.fabtests;

import io.jfabric.runtime.Job;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Checks a job: every rank runs this under a launcher. */
final class MultinodeCommand extends Subcommand implements Runnable {
    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Option(names = "-I", paramLabel = "N", description = "How often to run each check; once by default.")
    int rounds = 1;

    @Option(names = "-v", description = "Name each check as it passes.")
    boolean verbose;

    @Override
    public void run() {
        CommandLine line = line();
        if (rounds < 1) {
            throw new ParameterException(line, "-I must be at least 1");
        }
        try (Job job = Job.builder().hints(provider.hints()).join()) {
            Consumer<String> passed = what -> {
                job.world().barrier();
                if (verbose && job.rank() == 0) {
                    line.getOut()
                            .println(what + " passed on " + job.domain().info().fabricName());
                }
            };
            if (verbose) {
                job.domain()
                        .info()
                        .nic()
                        .ifPresent(card -> line.getOut().println("rank " + job.rank() + " uses " + card.name()));
            }
            for (int round = 0; round < rounds; round++) {
                new JobChecks(job, round).run(passed);
            }
            if (job.rank() == 0) {
                line.getOut().println(job.size() + " ranks passed");
            }
        }
    }
}
