package io.jfabric.fabtests;

import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Threading;
import io.jfabric.conformance.Kit;
import io.jfabric.conformance.ProviderConformance;
import io.jfabric.conformance.harness.MemoryKind;
import io.jfabric.fabtests.control.TestFailure;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Runs the conformance kit on an installed provider. */
final class ConformanceCommand extends Subcommand implements Runnable {
    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Parameters(paramLabel = "RULE", description = "Only these rules or sections of the contract, such as M4 or R.")
    List<String> rules = new ArrayList<>();

    @Option(names = "-v", description = "List every test, and not only those that fail.")
    boolean verbose;

    private final Map<Kit.Status, Integer> counts = new EnumMap<>(Kit.Status.class);

    /** The rules to run if the command line names none; all, if this is empty too. */
    private final List<String> usualRules;

    ConformanceCommand(List<String> usualRules) {
        this.usualRules = usualRules;
    }

    @Override
    public void run() {
        var line = line();
        rules = rules.isEmpty() ? usualRules : rules;
        Info info = Fabric.require(provider.hints().threading(Threading.DOMAIN));
        Hints hints = Hints.rdm()
                .provider(info.providerName())
                .fabric(info.fabricName())
                .domain(info.domainName());
        PrintWriter out = line.getOut();
        out.println("provider " + info.providerName() + ", fabric " + info.fabricName() + ", memory "
                + MemoryKind.usableWith(info));
        ProviderConformance suite = new ProviderConformance() {
            @Override
            protected Hints hints() {
                return hints;
            }
        };
        Kit.run(suite, this::selects, result -> report(out, result));
        if (counts.isEmpty()) {
            throw new ParameterException(line, "the contract has no rule " + String.join(" or ", rules));
        }
        int failed = count(Kit.Status.FAILED);
        out.println(
                count(Kit.Status.PASSED) + " passed, " + failed + " failed, " + count(Kit.Status.SKIPPED) + " skipped");
        if (failed > 0) {
            throw new TestFailure(
                    info.providerName() + " breaks the contract; docs/contract.md has the rules by number");
        }
    }

    private boolean selects(String rule) {
        return rules.isEmpty()
                || rules.stream()
                        .anyMatch(word -> word.equalsIgnoreCase(rule) || word.equalsIgnoreCase(rule.substring(0, 1)));
    }

    private int count(Kit.Status status) {
        return counts.getOrDefault(status, 0);
    }

    private void report(PrintWriter out, Kit.Result result) {
        counts.merge(result.status(), 1, Integer::sum);
        if (verbose || result.status() == Kit.Status.FAILED) {
            Throwable cause = result.cause();
            out.println(result.status() + " " + result.name()
                    + (cause == null
                            ? ""
                            : ": "
                                    + Objects.toString(cause.getMessage(), cause.toString())
                                            .strip()
                                            .replaceAll("\\s+", " ")));
        }
    }
}
