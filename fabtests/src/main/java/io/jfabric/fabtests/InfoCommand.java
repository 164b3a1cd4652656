package io.jfabric.fabtests;

import io.jfabric.Capability;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Mode;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Job;
import io.jfabric.spi.Setting;
import io.jfabric.verbs.port.Survey;
import io.jfabric.verbs.port.VerbsPort;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The counterpart of {@code fi_info}. */
final class InfoCommand extends Subcommand implements Runnable {
    @Mixin
    ProviderOptions provider = new ProviderOptions();

    @Option(
            names = {"-c", "--caps"},
            paramLabel = "CAPS",
            description = "Capabilities to ask for, such as 'FI_MSG|FI_TAGGED'.")
    String capabilities = "";

    @Option(
            names = {"-v", "--verbose"},
            description = "Show every attribute.")
    boolean verbose;

    @Option(
            names = {"-l", "--list"},
            description = "List the installed providers.")
    boolean list;

    @Option(
            names = {"-e", "--env"},
            description = "List the settings.")
    boolean settings;

    @Option(names = "--hmem", description = "List the memory interfaces, and why each is not live.")
    boolean interfaces;

    @Override
    public void run() {
        PrintWriter out = line().getOut();
        if (list) {
            Fabric.providers().forEach(name -> out.println(name + ":"));
        } else if (interfaces) {
            Hmem.interfaces().forEach(out::println);
        } else if (settings) {
            Fabric.settings().forEach(setting -> print(out, setting));
            Job.settings().forEach(setting -> print(out, setting));
        } else {
            if (verbose && (provider.provider == null || provider.provider.equalsIgnoreCase("verbs"))) {
                printPorts(out, new Survey(Map.of()));
            }
            matches().forEach(info -> print(out, info));
        }
        out.flush();
    }

    /** A port that is down has no offer, so all come first. */
    private static void printPorts(PrintWriter out, Survey survey) {
        for (VerbsPort port : survey.ports()) {
            out.println("port " + port.name() + ": " + port.describe());
            port.obstacle().ifPresent(obstacle -> out.println("    " + obstacle.getMessage()));
        }
        survey.faults().forEach(fault -> out.println(fault.getMessage()));
    }

    private List<Info> matches() {
        try {
            Hints hints = provider.hints().tolerate(Mode.values());
            for (String word : capabilities.split("[|,\\s]+", -1)) {
                hints = word.isEmpty() ? hints : hints.need(capability(word));
            }
            List<Info> matches = Fabric.getInfo(hints);
            return matches.isEmpty() ? List.of(Fabric.require(hints)) : matches; // which throws, with the reasons
        } catch (IllegalArgumentException e) {
            throw new ParameterException(line(), e.getMessage(), e);
        }
    }

    private static Capability capability(String word) {
        String name = word.toUpperCase(Locale.ROOT).replaceFirst("^FI_", "");
        return Arrays.stream(Capability.values())
                .filter(capability -> capability.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + word + "' is not a capability; there are " + names(List.of(Capability.values()))));
    }

    private static void print(PrintWriter out, Setting<?> setting) {
        out.println("# " + setting.name() + " (-D" + setting.property() + "), default '" + setting.defaultText() + "'");
        out.println("# " + setting.description());
        out.println();
    }

    private void print(PrintWriter out, Info info) {
        out.println("provider: " + info.providerName());
        out.println("    fabric: " + info.fabricName());
        out.println("    domain: " + info.domainName());
        out.println("    type: FI_EP_RDM");
        if (verbose) {
            info.nic().ifPresent(card -> {
                out.println("    nic: " + card.name());
                out.println("    pci_address: " + card.pciAddress().orElse("unknown"));
                out.println("    numa_node: "
                        + (card.numaNode().isPresent()
                                ? String.valueOf(card.numaNode().getAsInt())
                                : "unknown"));
                out.println("    queue_pairs: " + card.queuePairs());
            });
            out.println("    caps: " + names(info.capabilities()));
            out.println("    mode: " + names(info.modes()));
            out.println("    order: " + info.ordering());
            out.println("    boundaries: " + info.boundaries());
            out.println("    threading: " + info.threading());
            out.println("    progress: " + info.progress());
            for (Limit limit : Limit.values()) {
                out.println("    " + limit.name().toLowerCase(Locale.ROOT) + ": " + info.limit(limit));
            }
        }
    }

    private static List<String> names(Collection<? extends Enum<?>> constants) {
        return constants.stream().map(constant -> "FI_" + constant.name()).toList();
    }
}
